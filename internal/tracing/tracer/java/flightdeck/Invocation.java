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

    /** Makes the call on behalf of a request. The frames below this one do not belong to that request. */
    Object within(Place place) throws Throwable {
        Place before = Place.swap(place);
        try {
            return proceed();
        } finally {
            Place.swap(before);
        }
    }

    /** Makes the call as the handler of a request, and records any failure in the span. */
    void handle(Span span) throws Throwable {
        try {
            within(new Place(span, null, false));
        } catch (Throwable failure) {
            span.end(failure);
            throw failure;
        }
    }
}
