package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Helper;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.blob.StoreLink;
import io.etcdsnapshot.store.directory.ShareBlobs;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Blobs;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.UploadNotes;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;

/** Back ends and stores, put together as the program does it. */
public final class BackEnds {
    /** The helper is the built program. */
    private static final Helper HELPER = new Helper(Optional.of(Tool.PROGRAM.toString()));

    public static S3Blobs bucket(Bucket bucket, String proxy, S3Settings.Writing writing, Clock clock) {
        var settings = new S3Settings(
                bucket,
                new S3Settings.Keys(new Secret(Minio.USER), new Secret(Minio.PASSWORD), new Secret("")),
                new Secret(proxy),
                LinkLimits.USUAL,
                writing);
        Path home = Programs.newDirectory();
        return new S3Blobs(
                () -> settings,
                new UploadNotes(_ -> home, "n1", new Reports()),
                new Host(Map.of(), home, home, home, false, clock),
                new Reports());
    }

    public static S3Blobs bucket(TestBucket bucket, String proxy, Clock clock) {
        return bucket(
                new Bucket(bucket.minio().url(), "", false, bucket.name(), "", "us-east-1", "prod", false),
                proxy,
                new S3Settings.Writing("", "", ""),
                clock);
    }

    public static ShareBlobs share(Path directory) {
        return new ShareBlobs(directory, new Headroom(Optional.of(0L)), "n1", HELPER, Clock.systemUTC());
    }

    /** With no pauses between attempts. */
    public static BlobFolder linked(StoreId id, Blobs blobs, LinkLimits limits, Clock clock) {
        return BlobFolder.linked(blobs, new StoreLink(id, blobs, () -> limits, _ -> {}, clock, new Reports()));
    }

    public static Store store(StoreId id, Blobs blobs, Layout layout, Clock clock) {
        return new StoreSite(id, linked(id, blobs, LinkLimits.USUAL, clock), layout, "n1", clock, new Reports())
                .store();
    }

    private BackEnds() {}
}
