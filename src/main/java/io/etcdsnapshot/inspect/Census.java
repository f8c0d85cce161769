package io.etcdsnapshot.inspect;

import io.etcdsnapshot.kube.object.EncryptionConfig;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The result of decoding every object in a snapshot.
 *
 * @param decrypted how many of the objects were encrypted
 * @param hadKeys whether there was any encryption config to try
 */
public record Census(long objects, long decrypted, Gaps gaps, boolean hadKeys) {
    public static Census of(ClusterState state) {
        var gaps = new Gaps();
        var objects = new AtomicLong();
        var decrypted = new AtomicLong();
        state.keys().forEach(entry -> {
            if (state.holdsAnObject(entry) && gaps.note(state.read(entry)).isPresent()) {
                objects.incrementAndGet();
                decrypted.addAndGet(EncryptionConfig.Mark.of(entry).equals(EncryptionConfig.Mark.PLAIN) ? 0 : 1);
            }
        });
        return new Census(objects.get(), decrypted.get(), gaps, state.hasFoundKeys());
    }
}
