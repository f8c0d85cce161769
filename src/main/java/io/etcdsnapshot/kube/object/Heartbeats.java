package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the writes that a cluster makes all day, even if nobody touches it, from those that change something. It is for one thread. */
public final class Heartbeats {
    private static final Pattern SERVERS_NOTES = Pattern.compile("compact_rev_key|(k3s|rke2)/.*");
    private static final Set<String> KINDS = Set.of("leases", "events");

    /** Each API server renews a key here every ten seconds, which gives its prefix away. */
    private static final Pattern API_SERVERS_LEASE = Pattern.compile("(.*/)masterleases/[^/]+");

    /** Older controllers hold their lock in an annotation of one of these. */
    private static final Set<String> LOCK_KINDS = Set.of("configmaps", "services/endpoints");

    private static final int LARGEST_LOCK = 4 << 10;

    /** Of each Node and each lock, a digest of what is left without the times that it renews. */
    private final Map<Key, String> essences = new HashMap<>();

    private Optional<KeyPrefix> seenPrefix = Optional.empty();

    /** Whether nothing but heartbeats is ever written there. */
    public static boolean isHeartbeatKey(KeyPrefix prefix, Key key) {
        return ObjectKey.of(prefix, key)
                .map(object -> KINDS.contains(object.directory()))
                .orElseGet(() -> ObjectKey.isNote(prefix, key)
                        || SERVERS_NOTES.matcher(key.toString()).matches());
    }

    /** It must be shown each revision in turn. What it cannot read, or sees for the first time, counts as a change. */
    public boolean isOnlyHeartbeats(Revision revision) {
        boolean all = true;
        for (Revision.Effect effect : revision.effects()) {
            all &= isHeartbeat(effect);
        }
        return all;
    }

    private boolean isHeartbeat(Revision.Effect effect) {
        effect.value().filter(entry -> entry.lease() != 0).ifPresent(this::learnPrefix);
        KeyPrefix prefix = seenPrefix.orElse(KeyPrefix.USUAL);
        if (isHeartbeatKey(prefix, effect.key())) {
            return true;
        }
        Optional<String> before = Optional.ofNullable(essences.remove(effect.key()));
        Optional<String> now = effect.value()
                .filter(entry -> mayRenewItself(prefix, entry))
                .flatMap(entry -> essenceOf(prefix, entry));
        now.ifPresent(essence -> essences.put(effect.key(), essence));
        return now.isPresent() && now.equals(before);
    }

    private void learnPrefix(Entry leased) {
        Stream<KeyPrefix> shown = leased.key().text().stream()
                .map(API_SERVERS_LEASE::matcher)
                .filter(Matcher::matches)
                .map(key -> new KeyPrefix(key.group(1)));
        seenPrefix = Stream.concat(seenPrefix.stream(), shown).min(KeyPrefix.LIKELIEST_FIRST);
    }

    private static boolean mayRenewItself(KeyPrefix prefix, Entry entry) {
        String directory =
                ObjectKey.of(prefix, entry.key()).map(ObjectKey::directory).orElse("");
        return directory.equals("minions")
                || (LOCK_KINDS.contains(directory)
                        && new String(entry.value(LARGEST_LOCK), ISO_8859_1).contains(Bookkeeping.LEADER));
    }

    private static Optional<String> essenceOf(KeyPrefix prefix, Entry entry) {
        if (!(new ObjectReader(new Keyring(List.of()), prefix).read(entry, Optional.empty())
                instanceof StoredObject object)) {
            return Optional.empty();
        }
        ObjectNode tree = object.tree();
        Json.remove(tree, "/metadata", List.of("resourceVersion", "managedFields"));
        Json.remove(tree, "/status/conditions", List.of("lastHeartbeatTime"));
        Bookkeeping.removeAnnotations(tree, List.of(Bookkeeping.LEADER));
        return Optional.of(Digests.shortSha256(Json.compact(tree) + object.unknown(), 32));
    }
}
