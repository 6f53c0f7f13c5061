package com.microsoft.java.debug.plugin.internal;

/** Stands in for the plug-in's class of this name. */
public abstract class JdtProviderContextFactory {
    public static CharSequence createProviderContext() {
        return "context";
    }
}
