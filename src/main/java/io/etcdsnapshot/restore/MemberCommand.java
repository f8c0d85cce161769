package io.etcdsnapshot.restore;

/** What to run on another member's node, as a shell would take it. */
public record MemberCommand(String member, String command) {}
