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

    /** Proceeds as the handler of a request. A failure is the span's. */
    void handle(Span span) throws Throwable {
        Place before = Place.swap(new Place(span, null));
        try {
            proceed();
        } catch (Throwable failure) {
            span.end(failure);
            throw failure;
        } finally {
            Place.swap(before);
        }
    }
}
