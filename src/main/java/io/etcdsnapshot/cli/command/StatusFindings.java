package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.cli.output.Metrics;
import java.util.List;
import java.util.function.Supplier;

/** What either view of {@code status} has found. */
record StatusFindings(
        List<Failure> failures,
        Metrics<?> gauges,
        List<Evidence.Item> checks,
        Runnable remarks,
        Supplier<String> text,
        Supplier<ObjectNode> json) {}
