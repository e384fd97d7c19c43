import java.util.*;

public class Scanned {
    static class Cell {
        int row, column;

        Cell(int row, int column) {
            this.row = row;
            this.column = column;
        }
    }

    static int[] dr = {0, 1, 0, -1}, dc = {1, 0, -1, 0};

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        int[][] board = new int[n + 1][n + 1];
        for (int k = in.nextInt(); k > 0; k--) board[in.nextInt()][in.nextInt()] = 1;
        Map<Integer, String> turns = new HashMap<>();
        for (int l = in.nextInt(); l > 0; l--) turns.put(in.nextInt(), in.next());
        LinkedList<Cell> snake = new LinkedList<>(List.of(new Cell(1, 1)));
        board[1][1] = 2;
        int time = 0, d = 0;
        while (true) {
            time++;
            int r = snake.getLast().row + dr[d], c = snake.getLast().column + dc[d];
            if (r < 1 || c < 1 || r > n || c > n || board[r][c] == 2) break;
            if (board[r][c] == 0) {
                Cell tail = snake.removeFirst();
                board[tail.row][tail.column] = 0;
            }
            board[r][c] = 2;
            snake.add(new Cell(r, c));
            if (turns.containsKey(time)) d = (d + (turns.get(time).equals("D") ? 1 : 3)) % 4;
        }
        System.out.println(time);
    }
}
