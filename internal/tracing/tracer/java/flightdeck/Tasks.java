package flightdeck;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Follows a request into Kotlin's coroutines and Scala's futures. Their schedulers depend on a task's type, so a task is
 * recorded in a map instead of being wrapped.
 */
final class Tasks {
    private static final Map<Object, Place> PLACES = Collections.synchronizedMap(new WeakHashMap<>());

    private Tasks() {
    }

    /** Notes the request that the call's last argument works for. A coroutine that outlives its request is no longer followed. */
    static Object suspend(Invocation call) throws Throwable {
        Object task = call.arguments[call.arguments.length - 1];
        Place place = Place.current();
        if (place == null || place.span.hasEnded()) {
            PLACES.remove(task);
        } else {
            PLACES.put(task, Place.handOver());
        }
        return call.proceed();
    }

    static Object resume(Invocation call, boolean coroutine) throws Throwable {
        Place noted = PLACES.remove(call.arguments[0]);
        return noted == null ? call.proceed() : call.within(new Place(noted.span, noted.start, coroutine));
    }
}
