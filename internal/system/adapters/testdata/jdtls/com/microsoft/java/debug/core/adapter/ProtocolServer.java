package com.microsoft.java.debug.core.adapter;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Stands in for the plug-in's debug session, and echoes what it is sent. */
public final class ProtocolServer {
    private final InputStream input;
    private final OutputStream output;

    public ProtocolServer(InputStream input, OutputStream output, CharSequence context) {
        this.input = input;
        this.output = output;
    }

    public void run() throws IOException {
        input.transferTo(output);
    }
}
