package shop;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import kotlin.coroutines.jvm.internal.BaseContinuationImpl;
import kotlin.coroutines.jvm.internal.ContinuationImpl;
import scala.concurrent.impl.Promise;

/** Does as a compiled coroutine does: it suspends twice, and then forwards in a future of Scala's, on a thread that all requests share. */
final class Suspending extends ContinuationImpl implements Function<String, String> {
    private static final Executor DISPATCHER = Executors.newSingleThreadExecutor();

    private final CompletableFuture<String> told = new CompletableFuture<>();
    private String route;
    private int label;

    static String forward(String route) {
        Suspending coroutine = new Suspending();
        dispatch(coroutine.intercepted(), route);
        return coroutine.told.join();
    }

    private static void dispatch(BaseContinuationImpl coroutine, String route) {
        DISPATCHER.execute(() -> coroutine.resumeWith(route));
    }

    @Override
    protected void invokeSuspend(Object result) {
        Function<String, String> throughBridge = this;
        route = throughBridge.apply((String) result);
        if (label++ < 2) {
            dispatch(intercepted(), route);
        } else {
            new Promise.DefaultPromise().dispatchOrAddCallbacks(DISPATCHER, new Promise.Transformation(this::send));
        }
    }

    @Override
    public String apply(String given) {
        return given.replaceFirst("^coroutine", "send");
    }

    private void send() {
        try {
            told.complete(Relay.forward(route));
        } catch (IOException failure) {
            told.completeExceptionally(failure);
        }
    }
}
