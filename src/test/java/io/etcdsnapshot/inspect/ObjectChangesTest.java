package io.etcdsnapshot.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Result;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ObjectChangesTest {
    private static final String MAP = "/registry/configmaps/shop/a";
    private static final String SHOP = "/registry/namespaces/shop";
    private static final String DYING = ",'deletionTimestamp':'2026-03-01T14:00:00Z'";

    private final Script script = new Script().ofCluster("the-id").begin(0, "");

    private static String object(String name, String metadata, String rest) {
        return "{'apiVersion':'v1','metadata':{'name':'%s'%s}%s}"
                .formatted(name, metadata, rest)
                .replace('\'', '"');
    }

    private List<String> changes(Object... arguments) {
        return script.run("history", List.of(arguments), "-n=shop", "-o=json")
                .succeededCleanly()
                .json()
                .path("changes")
                .valueStream()
                .map(change ->
                        change.path("revision") + " " + change.path("state").asText() + " " + change.path("fields"))
                .toList();
    }

    /** There is no API server, so it gets no further than choosing the moment. */
    private Result beforeDeletion(Object... arguments) {
        return script.run("recover", "latest", "--before-deletion", "-n=shop", List.of(arguments));
    }

    @Test
    void historyListsEachChangeOnceThoughTwoStoresHaveItAndNoSnapshotDoes() {
        script.put(1, MAP, object("a", "", ",'data':1"))
                .rotate(2)
                .put(2, MAP, object("a", "", ",'data':2"))
                .seal()
                .put(3, MAP, object("a", "", ",'data':2,'status':1"))
                .delete(3, MAP)
                .mark(4)
                .seal();

        assertThat(changes("cm", "a"))
                .containsExactly("6 deleted null", "5 changed []", "4 changed [\"data\"]", "3 created null");
        assertThat(changes("cm", "a", "--at", Script.at(2))).hasSize(2);
        assertThat(script.run("history", "cm", "a", "-n=shop")
                        .said("recover latest cm a -n shop --before-deletion")
                        .out())
                .contains(Script.at(3) + "   deleted");
        script.run("history", "cm", "b", "-n=shop").exited(1);
    }

    @Test
    void aChangeIsNotComparedWithAVersionFromBeforeAGap() {
        script.put(1, MAP, object("a", "", ",'data':1"))
                .unseen(MAP, object("a", "", ",'data':2"))
                .begin(100, "compacted")
                .put(101, MAP, object("a", "", ",'data':1"))
                .seal();

        assertThat(changes("cm", "a")).containsExactly("5 changed null", "3 created null");
    }

    @Test
    void aKindWhoseDefinitionHasGoneIsStillKnown() {
        String definition = "/registry/apiextensions.k8s.io/customresourcedefinitions/tills.example.com";
        String spec = ",'spec':{'group':'example.com','scope':'Namespaced','names':{'kind':'Till','plural':'tills'}}";
        script.put(1, definition, object("tills.example.com", "", spec))
                .put(1, "/registry/example.com/tills/shop/a", object("a", "", ""))
                .put(2, definition, object("tills.example.com", DYING, spec))
                .delete(2, "/registry/example.com/tills/shop/a")
                .delete(2, definition)
                .rotate(3);

        assertThat(changes("tills", "a")).containsExactly("6 deleted null", "4 created null");
        beforeDeletion("tills", "a").said("The deletion of " + definition, "Using revision 4 ");
    }

    @Test
    void aDeletionBeginsWhereTheObjectOrItsNamespaceWasFirstMarked() {
        script.put(1, SHOP, object("shop", "", ""))
                .put(1, MAP, object("a", "", ""))
                .put(2, MAP, object("a", DYING, ""))
                .seal()
                .put(2, MAP, object("a", DYING, ",'data':1"))
                .delete(2, MAP)
                .mark(3)
                .put(4, MAP, object("a", "", ""))
                .put(5, SHOP, object("shop", DYING, ""))
                .put(5, SHOP, object("shop", DYING, ",'status':1"))
                .delete(6, MAP)
                .mark(7)
                .seal();

        beforeDeletion("cm", "a", "--at", Script.at(3))
                .said("began at " + Script.at(2) + ", with revision 5", "Using revision 4 ");
        beforeDeletion("cm", "a").said("The deletion of " + SHOP, "Using revision 8 ");
        beforeDeletion().said("Using revision 8 ");
    }

    private static String map(String name) {
        return "/registry/configmaps/shop/" + name;
    }

    /** The journal's revisions begin with 3. */
    private Script withMaps(String... names) {
        Stream.of(names)
                .forEach(name -> script.put(1, map(name), object(name, ",'labels':{'app':'" + name + "'}", "")));
        return script;
    }

    @Test
    void whatWentJustBeforeItsNamespaceIsOfTheSameBurst() {
        withMaps("old", "a", "b")
                .put(1, SHOP, object("shop", "", ""))
                .delete(20, map("old"))
                .delete(60, map("a"))
                .put(60.1, SHOP, object("shop", DYING, ""))
                .delete(90, map("b"))
                .delete(200, SHOP)
                .mark(201)
                .seal();

        beforeDeletion().said("The deletion of " + map("a") + " and 2 other objects", "Using revision 7 ");
        beforeDeletion("namespace", "shop").said("Using revision 7 ");
        beforeDeletion("cm", "b").said("Using revision 7 ");
    }

    @Test
    void aPruneIsFoundByASelectorANamespaceOrNothingAndAnotherBaseDoesNotHideIt() {
        String pod = "/registry/pods/shop/p";
        String owned = ",'ownerReferences':[{'apiVersion':'apps/v1','kind':'ReplicaSet','name':'r','controller':true}]";
        withMaps("a", "b", "c")
                .rotate(30)
                .delete(40, map("a"))
                .delete(100, map("b"))
                .rotate(102)
                .delete(105, map("c"))
                .put(9000, pod, object("p", owned, ""))
                .rotate(9001)
                .delete(9002, pod)
                .put(9003, "/registry/leases/shop/l", object("l", "", ""))
                .delete(9004, "/registry/leases/shop/l")
                .mark(9005)
                .seal();

        beforeDeletion().said("The deletion of " + map("b") + " and 1 other object", "Using revision 6 ");
        script.run("recover", "latest", "--before-deletion", "-A").said("Using revision 6 ");
        beforeDeletion("--selector=app=a").said("The deletion of " + map("a") + " began", "Using revision 5 ");
        beforeDeletion("pods").said("The deletion of " + pod);
    }

    @Test
    void aNamespaceThatWasStuckOvernightIsTakenFromBeforeItWasMarked() {
        withMaps("a")
                .put(1, SHOP, object("shop", "", ""))
                .put(60, SHOP, object("shop", DYING, ""))
                .delete(65, map("a"))
                .rotate(20_000)
                .put(40_000, SHOP, object("shop", DYING, ",'spec':{}"))
                .delete(40_000, SHOP)
                .mark(40_001)
                .seal();

        beforeDeletion().said("Using revision 4 ");
    }

    @Test
    void anOperatorsSecretIsMissedAndAnotherNamespacesDeletionCostsNoEdit() {
        String secret = "/registry/secrets/shop/s";
        String owned =
                ",'ownerReferences':[{'apiVersion':'example.com/v1','kind':'Till','name':'t','controller':true}]";
        withMaps("a")
                .put(1, SHOP, object("shop", "", ""))
                .put(1, secret, object("s", owned, ""))
                .put(1, "/registry/configmaps/ci/x", object("x", "", ""))
                .delete(30, secret)
                .delete(60, "/registry/configmaps/ci/x")
                .put(63, map("a"), object("a", "", ",'data':'new'"))
                .put(68, SHOP, object("shop", DYING, ""))
                .delete(73, map("a"))
                .mark(74)
                .seal();

        beforeDeletion("--at", Script.at(40)).said("The deletion of " + secret);
        beforeDeletion("namespace", "shop").said("Using revision 9 ");
        script.run("recover", "latest", "--before-deletion", "-A").said("Using revision 9 ");
        beforeDeletion("secret/s", "cm/a").said("Using revision 6 ", "before the last edit of configmap/a");
    }

    @Test
    void aBurstIsNotFollowedBackPastAnEditThatWouldBeLost() {
        withMaps("a", "b")
                .delete(60, map("a"))
                .put(61, map("b"), object("b", "", ",'data':'new'"))
                .put(62, map("b"), object("b", "", ",'data':'new','status':1"))
                .delete(63, map("b"))
                .mark(64)
                .seal();

        beforeDeletion().said("Using revision 7 ", map("a") + " was deleted just before", "--at " + Script.at(60));
        beforeDeletion("--at", Script.at(60)).said("Using revision 4 ");
        beforeDeletion("cm", "b").said("Using revision 7 ").neverSaid("just before");
    }

    @Test
    void anOldDeletionIsNotTakenForOneThatTheJournalHasMissed() {
        script.put(1, MAP, object("a", "", "")).delete(2, MAP).mark(3).seal();
        beforeDeletion("cm", "a").said("there may have been a later deletion", "Using revision 3 ");

        script.put(4, MAP, object("a", "", ",'data':'new'")).mark(5).seal();
        beforeDeletion("cm", "a").failed(1, "was made again", "add --at " + Script.at(2));
        beforeDeletion("cm", "a", "--at", Script.at(5))
                .said("Using revision 3 ")
                .neverSaid("later deletion");
    }

    @Test
    void itIsRefusedWhereNoOneDeletionIsMeant() {
        script.run("recover", "latest", "--before-deletion").failed(2, "and what to recover from it");
        beforeDeletion("cm").failed(1, "the journal has no deletion of anything that you have selected");
        beforeDeletion("cm", "a", "--at-revision=2").failed(2, "finds the revision itself");
        beforeDeletion("cm", "a").failed(1, "the journal has no deletion of configmap a in the namespace shop");
        new Script().run("recover", "latest", "--before-deletion", "-n=shop").failed(1, "there is no journal");
    }
}
