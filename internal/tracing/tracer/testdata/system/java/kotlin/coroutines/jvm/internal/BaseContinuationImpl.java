package kotlin.coroutines.jvm.internal;

/** Stands in for Kotlin's class of this name, with only what the agent looks for. */
public abstract class BaseContinuationImpl {
    public final void resumeWith(Object result) {
        invokeSuspend(result);
    }

    protected abstract void invokeSuspend(Object result);
}
