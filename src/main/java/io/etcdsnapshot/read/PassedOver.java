package io.etcdsnapshot.read;

import io.etcdsnapshot.snapshot.Copy;

/** A copy that was not chosen. The reason is a clause that can follow "because". */
public record PassedOver(Copy copy, String why) {
    public String sentence() {
        return "Passing over " + copy.location() + ", because " + why + ".";
    }
}
