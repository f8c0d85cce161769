package io.etcdsnapshot.testbed;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The built program, with the flags and variables that every run of a test shares. */
public record Tool(List<Object> launcher, List<Object> flags, Map<String, String> environment, boolean mayRunHere) {
    private static final Path BUILT = Path.of("target/dist/bin/etcd-snapshot").toAbsolutePath();
    public static final Path PROGRAM =
            Path.of(System.getProperty("program", BUILT.toString())).toAbsolutePath();
    public static final Tool BARE = new Tool(List.of(), List.of(), Map.of(), false);

    public Tool with(Object... more) {
        return new Tool(launcher, Programs.words(flags, List.of(more)), environment, mayRunHere);
    }

    public Tool withVariable(String name, Object value) {
        var all = new HashMap<>(environment);
        all.put(name, value.toString());
        return new Tool(launcher, flags, all, mayRunHere);
    }

    public Tool under(Object... wrapper) {
        return new Tool(Programs.words(wrapper), flags, environment, mayRunHere);
    }

    /**
     * Has {@link #run} spare the start of a JVM, which is most of a short command's cost. A wrapper or a variable brings the
     * process back, and so does a test of another build.
     */
    public Tool inProcess() {
        return new Tool(launcher, flags, environment, true);
    }

    /** For what only a process shows, such as all that reaches its streams, whichever library may print it. */
    public Tool asProcess() {
        return new Tool(launcher, flags, environment, false);
    }

    /** A suite that a shell started in the background has SIGINT ignored, and the program would inherit that. */
    public Tool takingSigint() {
        return under("env", "--default-signal=INT");
    }

    /** Runs as root of a private mount namespace, after a shell script that mounts things. */
    public Tool afterMounting(String script) {
        return under("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script + "\nexec \"$@\"", "sh");
    }

    public Programs.Running start(Object... arguments) {
        return Programs.start(environment, Programs.words(launcher, PROGRAM, flags, List.of(arguments)));
    }

    public Result run(Object... arguments) {
        boolean here = mayRunHere && launcher.isEmpty() && environment.isEmpty() && PROGRAM.equals(BUILT);
        return here
                ? Machine.real().run(flags, List.of(arguments))
                : start(arguments).finish();
    }

    /** Saves, and returns the snapshot's name. */
    public String save(Object... arguments) {
        return run("save", List.of(arguments)).succeededCleanly().saved();
    }
}
