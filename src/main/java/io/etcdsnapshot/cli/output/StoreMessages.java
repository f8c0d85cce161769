package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.store.StoreEvent;

/** The warnings about what lies beside a copy. */
final class StoreMessages {
    static String of(StoreEvent event) {
        return switch (event) {
            case StoreEvent.MetadataNotStored(var location, var cause) ->
                location + " is stored without its extra metadata: " + cause.sentence();
            case StoreEvent.MetadataNotRemoved(var location, var cause) ->
                "The metadata of " + location + " may be left: " + cause.sentence();
            case StoreEvent.SummaryNotStored(var location, var cause) ->
                location + " is stored without its summary: " + cause.sentence();
            case StoreEvent.SetApart(var location, var cause) ->
                "The snapshot is stored as " + location
                        + ", outside its series, because its summary could not be written: " + cause.sentence();
            case StoreEvent.SidecarArchived(var location) ->
                "The metadata or summary of " + location + " is archived, so it is taken to have none.";
            case StoreEvent.LockUnconfirmed(var location, var cause) ->
                "The lock on " + location + " could not be confirmed: " + cause.sentence();
            case StoreEvent.LinkUnusable(var cause) -> "Passing over a link: " + cause.sentence();
        };
    }

    private StoreMessages() {}
}
