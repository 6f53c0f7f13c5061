package flightdeck;

import java.util.function.Supplier;

/** The request for which a thread works. */
final class Place {
    private static final ThreadLocal<Place> CURRENT = new ThreadLocal<>();

    final Span span;
    /** Whether a coroutine is running. A coroutine resumes by entering its methods again. */
    final boolean coroutine;
    /** The method that gave the thread its task, or in which a coroutine resumes. It is null on the server's own thread. */
    Execution.Call start;

    Place(Span span, Execution.Call start, boolean coroutine) {
        this.span = span;
        this.start = start;
        this.coroutine = coroutine;
    }

    static Place current() {
        return CURRENT.get();
    }

    static boolean isHandling() {
        Place place = current();
        return place != null && place.start == null;
    }

    static Place swap(Place place) {
        Place before = current();
        CURRENT.set(place);
        return before;
    }

    /** Gives the place for a task that this thread hands to another, or null outside a request. */
    static Place handOver() {
        Place place = current();
        return place == null ? null : new Place(place.span, place.span.calls.running(place.start), false);
    }

    <T> T get(Supplier<T> task) {
        Place before = swap(this);
        try {
            return task.get();
        } finally {
            swap(before);
        }
    }
}
