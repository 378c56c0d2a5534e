/* A program for the AArch64 emulator. One letter on its input says what to do. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *add(void *unused) {
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&lock);
        int seen = total;
        sched_yield();
        total = seen + 1;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    switch (getchar()) {
    case 'n':
        return *(volatile int *)NULL;
    case 'w':
        return *(volatile char *)"constant" = 0;
    case 'i':
        __asm__ volatile(".inst 0");
        return 0;
    case 'a':
        abort();
    }
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, add, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", total);
}
