/* floor JOBS FOLDER COUNT PROGRAM [CHECKER]: the least that running cases can cost.
 * It spawns the program on FOLDER/1.in... and compares its output with the .out file as it comes.
 * With a checker it also spawns that on each case. It prints how many cases differ. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static atomic_int next = 1, wrong;

static int succeeded(pid_t pid) {
    int status;
    return waitpid(pid, &status, 0) == pid && status == 0;
}

static int passes(char *input, char *answer) {
    char got[1 << 16], expected[sizeof got];
    int ends[2], file = open(answer, O_RDONLY | O_CLOEXEC), same = 1;
    posix_spawn_file_actions_t actions;
    pid_t pid;
    if (pipe2(ends, O_CLOEXEC)) exit(2);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, input, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
    if (posix_spawn(&pid, arguments[4], &actions, NULL, (char *[]){arguments[4], NULL}, environ)) exit(2);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    for (ssize_t count; (count = read(ends[0], got, sizeof got)) > 0;)
        same = same && read(file, expected, count) == count && !memcmp(got, expected, count);
    same = same && read(file, expected, 1) == 0;
    close(ends[0]);
    close(file);
    same &= succeeded(pid);
    if (!arguments[5]) return same;
    if (posix_spawn(&pid, arguments[5], NULL, NULL, (char *[]){arguments[5], input, answer, answer, NULL}, environ)) exit(2);
    return succeeded(pid) && same;
}

static void *work(void *unused) {
    char input[4096], answer[4096];
    for (int number; (number = next++) <= atoi(arguments[3]);) {
        snprintf(input, sizeof input, "%s/%d.in", arguments[2], number);
        snprintf(answer, sizeof answer, "%s/%d.out", arguments[2], number);
        wrong += !passes(input, answer);
    }
    return unused;
}

int main(int count, char **given) {
    if (count < 5) return 2;
    int jobs = atoi(given[1]);
    pthread_t threads[jobs];
    arguments = given;
    for (int i = 0; i < jobs; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < jobs; i++) pthread_join(threads[i], NULL);
    printf("%d differ\n", wrong);
    return 0;
}
