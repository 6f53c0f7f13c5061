package flightdeck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One side of a call. */
final class Span {
    static final String HEADER = "traceparent";

    private static final Pattern URL = Pattern.compile("(?i)(https?://)(?:[^/?#]*@)?([^/?#]*)/?([^#]*).*");
    private static final File REDIRECTS = new File(System.getenv().getOrDefault("FLIGHTDECK_HOPS_REDIRECTS", ""));

    final Body request = new Body();
    final Body response = new Body();
    final Execution calls = new Execution();
    String method;
    String asked = "";
    String requestHead = "";
    String responseHead = "";
    int status;

    private final Instant start = Instant.now();
    private final long began = System.nanoTime();
    private final boolean served;
    private final String url;
    private String trace = randomId() + randomId();
    private String id = randomId();
    private String parent = "-";
    private String header;
    private volatile boolean ended;
    private boolean bodyEnded;

    /** The argument traceparent is the header that the request already has, or null. */
    Span(boolean served, String method, String url, String traceparent) {
        this.served = served;
        this.method = method;
        this.url = url;
        String[] given = traceparent == null ? new String[0] : traceparent.split("-");
        Place place = served ? null : Place.current();
        if (place != null) {
            trace = place.span.trace;
            parent = place.span.id;
        }
        // The service's own traceparent header is never changed. If the service made the header for this call, and did
        // not merely pass it on, the span takes its ids from the header.
        header = served ? null : traceparent;
        if (given.length > 3 && isId(given[1], 32) && isId(given[2], 16) && (place == null || !given[2].equals(place.span.parent))) {
            trace = given[1];
            if (served) {
                parent = given[2];
            } else {
                id = given[2];
            }
        }
    }

    private static boolean isId(String text, int length) {
        boolean zero = true;
        for (char digit : text.toCharArray()) {
            if ("0123456789abcdef".indexOf(digit) < 0) {
                return false;
            }
            zero &= digit == '0';
        }
        return !zero && text.length() == length;
    }

    private static String randomId() {
        return Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);
    }

    static String headOf(Map<String, List<String>> headers) {
        StringBuilder head = new StringBuilder();
        for (Map.Entry<String, List<String>> header : headers.entrySet()) {
            for (String value : header.getValue()) {
                head.append(Objects.toString(header.getKey(), "")).append(": ").append(value).append('\n');
            }
        }
        return head.toString();
    }

    /** Gives the URL to call instead, or null. The file of rules exists only while there are redirects. */
    static String redirected(Object url) {
        if (!REDIRECTS.isFile()) {
            return null;
        }
        Matcher parts = URL.matcher(url.toString());
        try {
            for (String rule : parts.matches() ? Files.readAllLines(REDIRECTS.toPath()) : List.<String>of()) {
                String[] sides = rule.split("\t");
                if (((parts.group(1) + parts.group(2)).toLowerCase(Locale.ROOT) + "/" + parts.group(3)).startsWith(sides[0])) {
                    return sides[1] + "/" + parts.group(3);
                }
            }
        } catch (IOException removed) {
            return null;
        }
        return null;
    }

    String traceparent() {
        return header != null ? header : "00-" + trace + "-" + id + "-01";
    }

    boolean hasEnded() {
        return ended;
    }

    synchronized void end(Throwable failure) {
        if (!ended) {
            ended = true;
            String error = failure == null ? "" : failure.toString();
            report(served ? 's' : 'c', request, calls.finish(), method, url, asked, error, requestHead, responseHead);
        }
    }

    /** Reports the response's body, which a caller reads after the call has returned. */
    synchronized void endBody() {
        if (!bodyEnded) {
            bodyEnded = true;
            report('e', new Body(), "", "", "", "", "", "", "");
        }
    }

    private void report(char kind, Body sent, String execution, String... texts) {
        byte[][] parts = new byte[texts.length + 3][];
        for (int i = 0; i < texts.length; i++) {
            parts[i] = Objects.toString(texts[i], "").getBytes(UTF_8);
        }
        parts[texts.length] = sent.kept();
        parts[texts.length + 1] = response.kept();
        parts[texts.length + 2] = execution.getBytes(UTF_8);
        StringBuilder line = new StringBuilder().append(kind).append(' ').append(trace).append(' ').append(id).append(' ').append(parent);
        long startMicros = start.getEpochSecond() * 1_000_000 + start.getNano() / 1000;
        for (long number : new long[] {Math.max(status, 0), startMicros, (System.nanoTime() - began) / 1000, sent.size(), response.size()}) {
            line.append(' ').append(number);
        }
        for (byte[] part : parts) {
            line.append(' ').append(part.length);
        }
        ByteArrayOutputStream record = new ByteArrayOutputStream(1024);
        record.writeBytes(line.append('\n').toString().getBytes(UTF_8));
        for (byte[] part : parts) {
            record.writeBytes(part);
        }
        Report.add(record.toByteArray());
    }
}
