#include "base/progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 10, BAR_WIDTH = 24, SHUTTLE_WIDTH = 4 };

static bool on_terminal;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *activity; /* NULL while there is nothing to show */
    int64_t done, total;
    char detail[32];
    int drawn_width;
} state;

static void erase(void)
{
    if (state.drawn_width > 0)
        dprintf(STDERR_FILENO, "\r%*s\r", state.drawn_width, "");
    state.drawn_width = 0;
}

static void draw(int64_t tick)
{
    char bar[BAR_WIDTH + 1] = "", share[8] = "", line[160];
    memset(bar, ' ', BAR_WIDTH);
    if (state.total > 0) {
        double fraction = state.done < state.total ? (double)state.done / (double)state.total : 1;
        memset(bar, '=', (size_t)(BAR_WIDTH * fraction));
        snprintf(share, sizeof share, "%3d%%", (int)(100 * fraction));
    } else {
        const int room = BAR_WIDTH - SHUTTLE_WIDTH;
        memset(bar + abs((int)(tick % (2 * room)) - room), '=', SHUTTLE_WIDTH);
    }
    int width = snprintf(line, sizeof line, "%-16s [%s] %4s %4d s  %-20s", state.activity, bar,
                         share, (int)(tick / TICKS_A_SECOND), state.detail);
    /* A line that wraps cannot be drawn over. */
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
        width >= window.ws_col)
        width = window.ws_col - 1;
    dprintf(STDERR_FILENO, "\r%.*s", width, line);
    state.drawn_width = width;
}

/* A job in the background would draw over the shell's prompt. */
static bool in_foreground(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

static void *keep_drawing(void *unused)
{
    for (int64_t tick = 1;; tick++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND}, NULL);
        pthread_mutex_lock(&lock);
        if (tick >= TICKS_A_SECOND && state.activity && in_foreground())
            draw(tick);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_init(void)
{
    pthread_t thread;
    on_terminal = isatty(STDERR_FILENO) && pthread_create(&thread, NULL, keep_drawing, NULL) == 0;
    if (on_terminal)
        pthread_detach(thread);
}

void progress_show(const char *activity, int64_t done, int64_t total, const char *detail)
{
    if (!on_terminal)
        return;
    pthread_mutex_lock(&lock);
    state.activity = activity;
    state.done = done;
    state.total = total;
    snprintf(state.detail, sizeof state.detail, "%s", detail);
    pthread_mutex_unlock(&lock);
}

void progress_clear(void)
{
    progress_pause();
    state.activity = NULL;
    progress_resume();
}

void progress_pause(void)
{
    pthread_mutex_lock(&lock);
    erase();
}

void progress_resume(void)
{
    pthread_mutex_unlock(&lock);
}
