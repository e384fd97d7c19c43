import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.StringTokenizer;

public class Buffered {
    static boolean[][] apple, body;
    static char[] turns = new char[10200];
    static Deque<int[]> snake = new ArrayDeque<>();

    public static void main(String[] args) throws IOException {
        BufferedReader br = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(br.readLine());
        apple = new boolean[n + 2][n + 2];
        body = new boolean[n + 2][n + 2];
        for (int k = Integer.parseInt(br.readLine()); k > 0; k--) {
            StringTokenizer st = new StringTokenizer(br.readLine());
            apple[Integer.parseInt(st.nextToken())][Integer.parseInt(st.nextToken())] = true;
        }
        for (int l = Integer.parseInt(br.readLine()); l > 0; l--) {
            String[] words = br.readLine().split(" ");
            turns[Integer.parseInt(words[0])] = words[1].charAt(0);
        }
        br.close();
        snake.add(new int[] {1, 1});
        body[1][1] = true;
        for (int time = 1, r = 1, c = 2, dr = 0, dc = 1; ; time++, r += dr, c += dc) {
            if (r < 1 || c < 1 || r > n || c > n || body[r][c]) {
                System.out.print(time + "\n");
                System.exit(0);
            }
            if (!apple[r][c]) {
                int[] tail = snake.poll();
                body[tail[0]][tail[1]] = false;
            }
            apple[r][c] = false;
            body[r][c] = true;
            snake.add(new int[] {r, c});
            if (turns[time] != 0) {
                int sign = turns[time] == 'D' ? 1 : -1, down = dr;
                dr = sign * dc;
                dc = -sign * down;
            }
        }
    }
}
