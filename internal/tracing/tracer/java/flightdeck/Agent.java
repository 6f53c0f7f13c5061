package flightdeck;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Flightdeck's tracer for the JVM. It reports HTTP calls and, if asked, which methods ran for them. */
public final class Agent implements Hooks.Tracer {
    private Agent() {
    }

    public static void premain(String options, Instrumentation instrumentation) {
        if (System.getenv("FLIGHTDECK_HOPS_TOKEN") == null) {
            return;
        }
        try {
            Hooks.install(new Agent());
            String root = System.getenv("FLIGHTDECK_HOPS_ROOT");
            Place.current();
            instrumentation.addTransformer(new Patcher(root == null ? null : new Sources(root)), true);
            for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
                if (Patcher.startsTasks(loaded.getName().replace('.', '/'))) {
                    instrumentation.retransformClasses(loaded);
                }
            }
        } catch (UnmodifiableClassException | RuntimeException | LinkageError failure) {
            System.err.println("Flightdeck cannot trace this process: " + failure);
        }
    }

    @Override
    public void enter(String site) {
        Place place = Place.current();
        if (place != null) {
            place.span.calls.enter(site, place);
        }
    }

    @Override
    public Object around(String kind, MethodHandle original, Object[] arguments) throws Throwable {
        Invocation call = new Invocation(original, arguments);
        switch (kind) {
            case Patcher.EXCHANGE:
                return Place.isHandling() ? call.proceed() : Exchanges.serve(call);
            case Patcher.SERVLET:
                return Place.isHandling() ? call.proceed() : Servlets.serve(call);
            case Patcher.SEND:
                return HttpClients.send(call);
            case Patcher.SUSPEND:
                return Tasks.suspend(call);
            case Patcher.RESUME:
            case Patcher.RUN:
                return Tasks.resume(call, kind.equals(Patcher.RESUME));
            case Patcher.OPEN:
                return UrlConnections.open(call);
            default:
                return UrlConnections.use(call, kind.equals(Patcher.READ));
        }
    }

    @Override
    public Runnable carry(Runnable task) {
        Place place = task == null ? null : Place.handOver();
        return place == null ? task : () -> place.get(() -> {
            task.run();
            return null;
        });
    }

    @Override
    public <T> Supplier<T> carry(Supplier<T> task) {
        Place place = task == null ? null : Place.handOver();
        return place == null ? task : () -> place.get(task);
    }

    @Override
    public <T> Callable<T> carry(Callable<T> task) {
        Place place = task == null ? null : Place.handOver();
        return place == null ? task : () -> {
            Place before = Place.swap(place);
            try {
                return task.call();
            } finally {
                Place.swap(before);
            }
        };
    }
}
