import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/** Leaks sessions, and keeps secrets wherever a program might. It writes a dump into the folder that it is given. */
public class Service {
    static final class Session {
        final String password;
        final char[] pin = "hunterchars".toCharArray();
        final byte[] history = new byte[20_000];
        final long card = 0x68756e7465722121L;

        Session(String password) {
            this.password = password;
        }
    }

    static final Map<String, Session> SESSIONS = new HashMap<>();
    static final Map<Long, Session> BY_CARD = new HashMap<>();
    static long masterKey = 0x68756e7465723f3fL;

    public static void main(String[] arguments) throws Exception {
        String secret = System.getenv("PLANTED_SECRET");
        for (int request = 0; request < 300; request++) SESSIONS.put("Bearer " + secret + request, new Session(secret));
        BY_CARD.put(4111111111111111L, new Session("hunterliteral"));
        new ProcessBuilder("true", secret).start().waitFor();
        try {
            throw new AssertionError(secret + " is wrong, größer");
        } catch (AssertionError expected) {
            Thread.currentThread().setName("request-handler");
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[0] + "/service.hprof", true);
    }
}
