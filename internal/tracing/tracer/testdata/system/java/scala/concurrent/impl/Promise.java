package scala.concurrent.impl;

import java.util.concurrent.Executor;

/** Stands in for Scala's classes of these names, with only what the agent looks for. */
public interface Promise {
    final class DefaultPromise {
        public void dispatchOrAddCallbacks(Executor executor, Transformation callback) {
            executor.execute(callback);
        }
    }

    final class Transformation implements Runnable {
        private final Runnable body;

        public Transformation(Runnable body) {
            this.body = body;
        }

        @Override
        public void run() {
            body.run();
        }
    }
}
