package flightdeck;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The service's own methods that ran for a request. Each tells only that it has been entered; its caller is read from the stack. */
final class Execution {
    private static final int MAX_NODES = 2000;
    private static final int MAX_CALLS = 100_000;
    /** After so many calls of one method, the rest are counted with the last: reading the stack is what costs. */
    private static final int PLACED_CALLS = 100;
    private static final StackWalker STACK = StackWalker.getInstance();

    private final Call root = new Call(null, null);
    private final Map<String, Seen> seen = new IdentityHashMap<>();
    private int nodes;
    private int calls;
    private volatile boolean closed;

    static final class Call {
        final String site;
        final StackWalker.StackFrame frame;
        final List<Call> callees = new ArrayList<>();
        int count;

        Call(String site, StackWalker.StackFrame frame) {
            this.site = site;
            this.frame = frame;
        }
    }

    private static final class Seen {
        Call last;
        int calls;
    }

    /** Gives the frames since the request or the task began, innermost first, without the agent's own. */
    private static List<StackWalker.StackFrame> stack() {
        List<StackWalker.StackFrame> frames = new ArrayList<>();
        STACK.walk(all -> all
            .takeWhile(frame -> !frame.getClassName().equals("flightdeck.Invocation") || !frame.getMethodName().equals("handle"))
            .filter(frame -> !frame.getClassName().startsWith("flightdeck."))
            .allMatch(frames::add));
        return frames;
    }

    /** Sites are constants, so that they can be told apart by identity. */
    void enter(String site, Call start) {
        if (!closed) {
            record(site, start);
        }
    }

    private synchronized void record(String site, Call start) {
        closed |= ++calls >= MAX_CALLS || nodes >= MAX_NODES;
        Seen known = seen.computeIfAbsent(site, key -> new Seen());
        if (known.calls++ < PLACED_CALLS) {
            List<StackWalker.StackFrame> frames = stack();
            Call caller = innermost(frames.subList(1, frames.size()), start);
            known.last = caller.callees.stream().filter(callee -> callee.site.equals(site)).findFirst().orElse(null);
            if (known.last == null) {
                known.last = new Call(site, frames.get(0));
                caller.callees.add(known.last);
                nodes++;
            }
        }
        known.last.count++;
    }

    synchronized Call running(Call start) {
        return nodes == 0 ? root : innermost(stack(), start);
    }

    private Call innermost(List<StackWalker.StackFrame> frames, Call start) {
        Call call = start == null ? root : start;
        for (int i = frames.size() - 1; i >= 0; i--) {
            StackWalker.StackFrame frame = frames.get(i);
            for (int j = call.callees.size() - 1; j >= 0; j--) {
                Call callee = call.callees.get(j);
                if (callee.frame.getClassName().equals(frame.getClassName()) && callee.frame.getMethodName().equals(frame.getMethodName())) {
                    call = callee;
                    break;
                }
            }
        }
        return call;
    }

    synchronized String finish() {
        StringBuilder text = new StringBuilder();
        write(text, root, 0);
        text.append(closed ? "cut\n" : "");
        closed = true;
        return text.toString();
    }

    private static void write(StringBuilder text, Call caller, int depth) {
        for (Call call : caller.callees) {
            text.append(depth).append('\t').append(call.count).append('\t').append(call.site).append('\n');
            write(text, call, depth + 1);
        }
    }
}
