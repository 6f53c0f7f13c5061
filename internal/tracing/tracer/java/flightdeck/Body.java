package flightdeck;

import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The start of a body, and its size. */
final class Body {
    private static final int MAX_BODY = 16 << 10;

    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private long size;

    synchronized void add(ByteBuffer chunk) {
        size += chunk.remaining();
        byte[] start = new byte[Math.min(chunk.remaining(), MAX_BODY - kept.size())];
        chunk.duplicate().get(start);
        kept.writeBytes(start);
    }

    /** Adds text to the body. Beyond the part that is kept, each character is counted as one byte. */
    synchronized void add(String text) {
        int length = Math.min(text.length(), MAX_BODY);
        add(ByteBuffer.wrap(text.substring(0, length).getBytes(StandardCharsets.UTF_8)));
        size += text.length() - length;
    }

    byte[] kept() {
        return kept.toByteArray();
    }

    synchronized long size() {
        return size;
    }

    /** Copies what is read, and runs onEnd when reading is over. */
    InputStream tap(InputStream source, Runnable onEnd) {
        return new FilterInputStream(source) {
            @Override
            public int read() throws IOException {
                int one = in.read();
                seen(new byte[] {(byte) one}, 0, one < 0 ? one : 1);
                return one;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return seen(buffer, offset, in.read(buffer, offset, length));
            }

            private int seen(byte[] buffer, int offset, int count) {
                if (count < 0) {
                    onEnd.run();
                } else {
                    add(ByteBuffer.wrap(buffer, offset, count));
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                onEnd.run();
                in.close();
            }
        };
    }

    /** Copies what is written, and runs closed when the stream is closed. */
    OutputStream tap(OutputStream target, Runnable closed) {
        return new FilterOutputStream(target) {
            @Override
            public void write(int one) throws IOException {
                out.write(one);
                add(ByteBuffer.wrap(new byte[] {(byte) one}));
            }

            @Override
            public void write(byte[] buffer, int offset, int length) throws IOException {
                out.write(buffer, offset, length);
                add(ByteBuffer.wrap(buffer, offset, length));
            }

            @Override
            public void close() throws IOException {
                try {
                    out.close();
                } finally {
                    closed.run();
                }
            }
        };
    }
}
