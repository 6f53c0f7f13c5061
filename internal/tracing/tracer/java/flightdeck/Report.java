package flightdeck;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** Sends spans to the collector from a thread of its own. Spans that do not fit in the queue are counted and dropped. */
final class Report {
    static final String ADDRESS = System.getenv("FLIGHTDECK_HOPS_ADDRESS");

    private static final int MAX_QUEUED = 4 << 20;
    private static final int BATCH_MS = 25;
    private static final int PATIENCE_MS = 10_000;
    private static final int EXIT_PATIENCE_MS = 300;
    private static final Object LOCK = new Object();

    private static ByteArrayOutputStream queued = new ByteArrayOutputStream();
    private static int spans;
    private static int dropped;
    private static boolean sending;
    private static Thread sender;
    private static Socket socket;

    private Report() {
    }

    static void add(byte[] record) {
        synchronized (LOCK) {
            if (queued.size() + record.length > MAX_QUEUED) {
                dropped++;
                return;
            }
            queued.writeBytes(record);
            if (spans++ == 0) {
                LOCK.notifyAll();
            }
            if (sender == null) {
                start();
            }
        }
    }

    private static void start() {
        sender = new Thread(null, Report::run, "Flightdeck hops", 0, false);
        sender.setDaemon(true);
        // A servlet container reports a leak if a thread has its application's class loader.
        sender.setContextClassLoader(null);
        sender.start();
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(Report::drain));
        } catch (IllegalStateException shuttingDown) {
            sender.interrupt();
        }
    }

    private static void drain() {
        long deadline = System.currentTimeMillis() + EXIT_PATIENCE_MS;
        synchronized (LOCK) {
            try {
                while ((spans > 0 || sending) && System.currentTimeMillis() < deadline) {
                    LOCK.wait(BATCH_MS);
                }
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void run() {
        try {
            while (true) {
                synchronized (LOCK) {
                    while (spans == 0) {
                        LOCK.wait();
                    }
                }
                Thread.sleep(BATCH_MS);
                send();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private static void send() {
        ByteArrayOutputStream batch;
        int count;
        int reportedDrops;
        synchronized (LOCK) {
            batch = queued;
            count = spans;
            reportedDrops = dropped;
            queued = new ByteArrayOutputStream();
            spans = 0;
            sending = true;
        }
        boolean delivered = post(batch, reportedDrops);
        synchronized (LOCK) {
            dropped += delivered ? -reportedDrops : count;
            sending = false;
        }
    }

    private static boolean post(ByteArrayOutputStream batch, int reportedDrops) {
        try {
            if (socket == null || socket.isClosed()) {
                String[] address = ADDRESS.split(":");
                socket = new Socket(Proxy.NO_PROXY);
                socket.setSoTimeout(PATIENCE_MS);
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(address[0], Integer.parseInt(address[1])), PATIENCE_MS);
            }
            String head = "POST /v1/hops HTTP/1.1\r\nHost: " + ADDRESS + "\r\nFlightdeck-Token: " + System.getenv("FLIGHTDECK_HOPS_TOKEN")
                + "\r\nFlightdeck-Dropped: " + reportedDrops + "\r\nContent-Length: " + batch.size() + "\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(US_ASCII));
            batch.writeTo(socket.getOutputStream());
            byte[] answer = new byte[1024];
            if (socket.getInputStream().read(answer) > 0 && new String(answer, US_ASCII).startsWith("HTTP/1.1 200")) {
                return true;
            }
            socket.close();
        } catch (IOException gone) {
            try {
                socket.close();
            } catch (IOException again) {
                socket = null;
            }
        }
        return false;
    }
}
