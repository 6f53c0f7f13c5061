package kotlin.coroutines.jvm.internal;

/** Stands in for Kotlin's class of this name. A coroutine calls intercepted before it is handed to a dispatcher. */
public abstract class ContinuationImpl extends BaseContinuationImpl {
    public final BaseContinuationImpl intercepted() {
        return this;
    }
}
