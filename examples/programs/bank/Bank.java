import java.util.ArrayList;
import java.util.List;

/** Four tellers post transfers to one ledger, and an auditor checks it now and then. */
public class Bank {
    static class Ledger {
        private final long[] balances = new long[4096];

        synchronized void post(int from, int to, long amount) {
            balances[from] -= amount;
            balances[to] += amount;
        }

        /** The fault: it holds the lock for the whole slow check, where a copy of the balances would do. */
        synchronized long audit() {
            long seal = 0;
            for (int round = 0; round < 20_000; round++) seal = checksum(balances, seal);
            return seal;
        }

        static long checksum(long[] values, long seal) {
            for (long value : values) seal = Long.rotateLeft(seal, 7) * 31 + value;
            return seal;
        }
    }

    static final Ledger ledger = new Ledger();
    static volatile boolean isOpen = true;
    static volatile long lastSeal;

    static void serveCustomers(int teller) {
        for (int customer = teller; isOpen; customer += 4) {
            ledger.post(customer % 4096, customer * 7 % 4096, 100);
            pause(5);
        }
    }

    static void runAudits() {
        for (int audit = 0; audit < 12; audit++) {
            pause(80);
            lastSeal = ledger.audit();
        }
        isOpen = false;
    }

    static void pause(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> threads = new ArrayList<>(List.of(new Thread(Bank::runAudits, "auditor")));
        for (int teller : new int[] {1, 2, 3, 4}) threads.add(new Thread(() -> serveCustomers(teller), "teller-" + teller));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }
}
