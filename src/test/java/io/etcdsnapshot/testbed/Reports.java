package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Transfer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Keeps what the code under test reports. */
public final class Reports implements Reporter {
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();
    private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
    private final Queue<String> details = new ConcurrentLinkedQueue<>();

    @Override
    public void report(Event event) {
        events.add(event);
    }

    @Override
    public void info(String sentence) {
        details.add(sentence);
    }

    @Override
    public void warn(String sentence) {
        warnings.add(sentence);
    }

    @Override
    public void progress(Transfer transfer, long done, long total) {}

    /** Those that hold a phrase. */
    public List<String> warnings(String phrase) {
        return warnings.stream().filter(warning -> warning.contains(phrase)).toList();
    }

    @Override
    public void debug(String detail) {
        details.add(detail);
    }

    @Override
    public void conceal(Secret secret) {}

    public <E extends Event> List<E> of(Class<E> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public List<String> details() {
        return List.copyOf(details);
    }
}
