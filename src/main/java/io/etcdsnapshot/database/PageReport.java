package io.etcdsnapshot.database;

import java.util.Optional;

/** What a check of the pages showed. Each text is a clause that can follow "because". */
public sealed interface PageReport {
    /** It has hashes if they were asked for. */
    record Sound(Contents read, Optional<Hashes> hashes) implements PageReport {}

    record Broken(String problem) implements PageReport {}

    /** The guess is what the database holds if it is read as an older format. */
    record Unchecked(String why, Optional<Contents> guess) implements PageReport {
        public Unchecked(String why) {
            this(why, Optional.empty());
        }

        public String warningOf(String snapshot) {
            return "The pages of " + snapshot + " were not checked, because " + why + ".";
        }
    }

    default Optional<Contents> contents() {
        return switch (this) {
            case Sound sound -> Optional.of(sound.read());
            case Broken _ -> Optional.empty();
            case Unchecked unchecked -> unchecked.guess();
        };
    }
}
