package io.etcdsnapshot.store.s3;

/** What a request is for, and the right that it takes. */
enum Action {
    PUT("put objects", "s3:PutObject"),
    GET("get objects", "s3:GetObject"),
    LIST("list objects", "s3:ListBucket"),
    DELETE("delete objects", "s3:DeleteObject"),
    ABORT("abort uploads", "s3:AbortMultipartUpload"),
    LOCATE("tell its region", "s3:GetBucketLocation");

    final String words;
    final String right;

    Action(String words, String right) {
        this.words = words;
        this.right = right;
    }
}
