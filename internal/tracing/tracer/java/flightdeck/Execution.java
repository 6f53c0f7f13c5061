package flightdeck;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The service's own methods that ran for a request. A method reports only that it has been entered, and its caller is
 * read from the stack.
 */
final class Execution {
    private static final int MAX_NODES = 2000;
    private static final int MAX_CALLS = 100_000;
    /** Reading the stack is slow, so after this many calls of one method the rest are counted under its last caller. */
    private static final int PLACED_CALLS = 100;
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private final Call root = new Call(null, null, null);
    private final Map<String, Seen> seen = new IdentityHashMap<>();
    private int nodes;
    private int calls;
    private volatile boolean closed;

    static final class Call {
        final Call caller;
        final String site;
        final StackWalker.StackFrame frame;
        final List<Call> callees = new ArrayList<>();
        int count;

        Call(Call caller, String site, StackWalker.StackFrame frame) {
            this.caller = caller;
            this.site = site;
            this.frame = frame;
        }

        /** Whether a frame is in this call's method. Only the descriptor distinguishes a method from its bridge method. */
        boolean isAt(StackWalker.StackFrame other) {
            return frame != null && frame.getDeclaringClass() == other.getDeclaringClass() && frame.getMethodName().equals(other.getMethodName())
                && frame.getDescriptor().equals(other.getDescriptor());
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
            .takeWhile(frame -> !frame.getClassName().equals("flightdeck.Invocation") || !frame.getMethodName().equals("within"))
            .filter(frame -> !frame.getClassName().startsWith("flightdeck."))
            .allMatch(frames::add));
        return frames;
    }

    /** Records that a method was entered. Sites are string constants, so they can be compared by identity. */
    void enter(String site, Place place) {
        if (!closed && !(place.coroutine && resumes(site, place))) {
            record(site, place.start);
        }
    }

    /** A method is resuming if it was on the stack when the coroutine suspended, and none of the service's methods calls it now. */
    private synchronized boolean resumes(String site, Place place) {
        Call suspended = place.start;
        while (suspended != null && !site.equals(suspended.site)) {
            suspended = suspended.caller;
        }
        if (suspended == null) {
            return false;
        }
        List<StackWalker.StackFrame> frames = stack();
        List<StackWalker.StackFrame> callers = frames.subList(1, frames.size());
        if (callers.stream().anyMatch(place.start::isAt) || innermost(callers, place.start) != place.start) {
            return false;
        }
        place.start = suspended;
        return true;
    }

    private synchronized void record(String site, Call start) {
        closed |= ++calls >= MAX_CALLS || nodes >= MAX_NODES;
        Seen known = seen.computeIfAbsent(site, key -> new Seen());
        if (known.calls++ < PLACED_CALLS) {
            List<StackWalker.StackFrame> frames = stack();
            Call caller = innermost(frames.subList(1, frames.size()), start);
            known.last = caller.callees.stream().filter(callee -> callee.site.equals(site)).findFirst().orElse(null);
            if (known.last == null) {
                known.last = new Call(caller, site, frames.get(0));
                caller.callees.add(known.last);
                nodes++;
            }
        }
        known.last.count++;
    }

    synchronized Call running(Call start) {
        return nodes == 0 || closed ? root : innermost(stack(), start);
    }

    private Call innermost(List<StackWalker.StackFrame> frames, Call start) {
        Call call = start == null ? root : start;
        for (int i = frames.size() - 1; i >= 0; i--) {
            StackWalker.StackFrame frame = frames.get(i);
            for (int j = call.callees.size() - 1; j >= 0; j--) {
                Call callee = call.callees.get(j);
                if (callee.isAt(frame)) {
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
