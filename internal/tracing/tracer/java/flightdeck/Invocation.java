package flightdeck;

import java.lang.invoke.MethodHandle;

/** A call of a patched method, not yet made. Its first argument is the receiver. */
final class Invocation {
    final Object[] arguments;
    private final MethodHandle original;

    Invocation(MethodHandle original, Object[] arguments) {
        this.original = original;
        this.arguments = arguments;
    }

    Object proceed() throws Throwable {
        return original.invokeWithArguments(arguments);
    }

    /** Proceeds for a request. What lies below this on the stack is not that request's. */
    Object within(Place place) throws Throwable {
        Place before = Place.swap(place);
        try {
            return proceed();
        } finally {
            Place.swap(before);
        }
    }

    /** Proceeds as the handler of a request. A failure is the span's. */
    void handle(Span span) throws Throwable {
        try {
            within(new Place(span, null, false));
        } catch (Throwable failure) {
            span.end(failure);
            throw failure;
        }
    }
}
