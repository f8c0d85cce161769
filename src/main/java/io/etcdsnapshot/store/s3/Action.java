package io.etcdsnapshot.store.s3;

/** What a request is for, and the right that it takes. */
enum Action {
    PUT("put objects", "s3:PutObject"),
    GET("get objects", "s3:GetObject"),
    LIST("list objects", "s3:ListBucket"),
    DELETE("delete objects", "s3:DeleteObject"),
    ABORT("abort uploads", "s3:AbortMultipartUpload"),
    LIST_VERSIONS("list versions", "s3:ListBucketVersions"),
    GET_VERSION("get versions", "s3:GetObjectVersion"),
    PUT_LOCKED("put locked objects", "s3:PutObject and s3:PutObjectRetention"),
    GET_LOCK("tell an object's lock", "s3:GetObjectRetention"),
    GET_BUCKET_LOCK("tell how it locks", "s3:GetBucketObjectLockConfiguration"),
    LOCATE("tell its region", "s3:GetBucketLocation");

    final String words;
    final String right;

    Action(String words, String right) {
        this.words = words;
        this.right = right;
    }
}
