package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.journal.write.JournalEvent;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Text;

/** The log of a running journal. */
record JournalMessages(Console console) {
    void tell(JournalEvent event) {
        switch (event) {
            case JournalEvent.Started(var directory, var stores) ->
                console.info("Keeping the journal in " + directory
                        + (stores.isEmpty()
                                ? ", and in no store."
                                : ", and in "
                                        + stores.stream().map(StoreId::text).collect(joining(", ")) + "."));
            case JournalEvent.Following(var etcd, long revision) ->
                console.info("Following etcd at " + etcd + " from revision " + revision + ".");
            case JournalEvent.BaseTaken(var copy, long revision) ->
                console.info("Took a base at revision " + revision + " (" + Text.bytes(copy.size()) + ").");
            case JournalEvent.Gap(var why) ->
                console.warn("The journal has a gap, because " + why + ". It goes on from a new base.");
            case JournalEvent.Trouble(var subject, var cause) ->
                console.warn(subject + " has failed, and will be tried again: " + cause.sentence());
            case JournalEvent.TroubleOver(var subject) -> console.info(subject + " works again.");
            case JournalEvent.KeysLeftOut(var store, var cause) ->
                console.warn("A base goes to the store " + store + " without the node's keys: " + cause.sentence());
            case JournalEvent.Spoiled(var location) ->
                console.warn(
                        "Part of the chain " + location
                                + " is missing or damaged. If it is the newest, a new one begins; `etcd-snapshot verify` tells more.");
            case JournalEvent.Expired(var location) ->
                console.info("Removed the chain " + location + ", which is older than --keep.");
            case JournalEvent.Unsent(var store) ->
                console.warn("The store " + store + " lacks the last changes. They are sent at the next start.");
        }
    }
}
