// Preloaded into a program, this makes two of its threads dawdle before each lock, as they may on a busy machine.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    static int (*lock)(pthread_mutex_t *);
    if (!lock) {
        lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    }
    // The runtime's own locks are static and recursive. Those of its waits are on the heap, and stay quick.
    char name[16];
    Dl_info place;
    prctl(PR_GET_NAME, name);
    if ((!strcmp(name, ".NET Finalizer") || !strcmp(name, "latecomer")) && dladdr(mutex, &place)) {
        usleep(1000);
    }
    return lock(mutex);
}
