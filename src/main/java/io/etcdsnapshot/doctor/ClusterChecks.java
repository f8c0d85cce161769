package io.etcdsnapshot.doctor;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.backup.Reconcile;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.Membership;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.RecordApi;
import io.etcdsnapshot.records.Step;
import io.etcdsnapshot.records.StoredRecord;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The faults that keep good snapshots out of the cluster's records, and so out of Rancher's sight. */
public record ClusterChecks(
        RecordKeeping keeping, String node, Cluster cluster, RecordApi api, Reconcile reconcile, Clock clock) {
    static final String MOVED_CURE =
            "give the node its old address back and make that static, or run `etcdctl member update` with the new one (on a lone server, run a cluster reset)";

    List<Finding> run(List<Member> members) {
        return switch (keeping) {
            case ON -> examine(members);
            case NO_KUBECONFIG -> List.of(Finding.skip("api", "there is no kubeconfig, so no records are kept"));
            case UNKNOWN_TO_SERVER -> List.of(Finding.skip("api", "a server on SQLite keeps no records of snapshots"));
            case TURNED_OFF -> List.of(Finding.skip("api", "--no-records is set"));
        };
    }

    private List<Finding> examine(List<Member> members) {
        Attempt<Membership> attempt = Attempt.of(() -> new Membership(cluster.nodes(), members));
        if (attempt instanceof Attempt.Failed<Membership>(var failure)) {
            return List.of(Finding.fail("api", failure.sentence()));
        }
        Membership membership = attempt.orThrow();

        Attempt<List<StoredRecord>> records = Attempt.of(api::records);
        var findings = new ArrayList<>(List.of(
                Finding.ok(
                        "api",
                        cluster.api().server() + " answers, and has "
                                + Text.count(membership.nodes().size(), "Node")),
                Finding.attempt(
                        "crd",
                        check -> Finding.ok(
                                check,
                                "ETCDSnapshotFile is installed, with "
                                        + Text.count(records.orThrow().size(), "record"))),
                Finding.attempt("node-addresses", check -> addresses(check, membership)),
                Finding.attempt("leases", check -> leases(check, membership))));
        records.value().ifPresent(found -> {
            findings.add(finalizers(found));
            findings.add(Finding.attempt("configmap", this::configMap));
        });
        return findings;
    }

    private Finding addresses(String check, Membership membership) {
        if (membership.members().isEmpty()) {
            return Finding.skip(check, "etcd did not answer");
        }
        var faults = new ArrayList<String>();
        for (Member member : membership.members()) {
            membership.nodeOf(member).ifPresent(its -> {
                List<String> addresses = cluster.addressesOf(its);
                List<String> peers = member.peerUrls().stream()
                        .flatMap(url -> Endpoint.parse(url, true).stream())
                        .map(Endpoint::host)
                        .filter(host -> Host.hasAddress(host).isPresent())
                        .toList();
                if (!addresses.isEmpty() && !peers.isEmpty() && Collections.disjoint(addresses, peers)) {
                    faults.add("the peer address " + String.join(",", member.peerUrls()) + " of member " + member.name()
                            + " is no longer that of its node " + its.name() + " (" + String.join(", ", addresses)
                            + ")");
                }
            });
        }
        return Finding.of(check, faults, MOVED_CURE, "each member's peer address is its Node's");
    }

    private Finding leases(String check, Membership membership) {
        var holders = new LinkedHashMap<String, String>();
        for (String lease : cluster.names().leases()) {
            cluster.holderOf(lease).ifPresent(holder -> holders.put(lease, holder.toLowerCase(Locale.ROOT)));
        }
        var faults = new ArrayList<String>();
        holders.forEach((lease, holder) -> {
            boolean present = holder.equals(node)
                    || membership.agentlessHosts().contains(holder)
                    || membership.nodes().stream()
                            .anyMatch(other -> other.hostNames().contains(holder));
            if (!present) {
                faults.add("the lease " + lease + " is held by " + holder + ", which is absent from the cluster");
            }
        });
        if (Set.copyOf(holders.values()).size() > 1) {
            faults.add("the leases are held by different nodes ("
                    + holders.entrySet().stream()
                            .map(held -> held.getKey() + " by " + held.getValue())
                            .collect(joining(", "))
                    + "), which stops the ConfigMap's upkeep in releases before May 2024");
        }
        return Finding.of(
                check,
                faults,
                "run `etcd-snapshot reconcile`, which needs no lease, and restart the server that holds one so that it changes hands",
                holders.isEmpty()
                        ? "nobody holds them"
                        : "held by " + holders.firstEntry().getValue());
    }

    private Finding finalizers(List<StoredRecord> records) {
        Instant now = clock.instant();
        List<String> stuck = records.stream()
                .filter(record -> record.isStuck(now))
                .map(StoredRecord::name)
                .toList();
        return stuck.isEmpty()
                ? Finding.ok("finalizers", "no record is stuck in deletion")
                : Finding.fail(
                        "finalizers",
                        "stuck in deletion on the finalizer " + ServerNames.FINALIZER + ": " + Text.some(stuck)
                                + "; run `etcd-snapshot reconcile`");
    }

    private Finding configMap(String check) {
        String name = cluster.names().snapshotsConfigMap();
        Reconciler.Result plan = reconcile.run(true);
        Set<String> present = api.entries().data().keySet();
        List<String> missing =
                plan.entries().stream().filter(key -> !present.contains(key)).toList();
        List<String> unrecorded = plan.steps().stream()
                .filter(Step.Create.class::isInstance)
                .map(Step::name)
                .toList();
        if (!missing.isEmpty()) {
            return Finding.fail(
                    check,
                    "missing from the ConfigMap " + name + ", so Rancher shows 0 B for them: " + Text.some(missing)
                            + "; run `etcd-snapshot reconcile`");
        }
        return unrecorded.isEmpty()
                ? Finding.ok(check, name + " has every snapshot that belongs in it")
                : Finding.warn(
                        check,
                        "these records are missing: " + Text.some(unrecorded) + "; run `etcd-snapshot reconcile`");
    }
}
