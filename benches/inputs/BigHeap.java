import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * Dumps a heap of about OBJECTS objects with 2.5 references each, many of them to random places:
 *
 * <pre>javac -d out BigHeap.java && java -Xmx3g -cp out BigHeap 40000000 big.hprof</pre>
 *
 * The JVM needs about 50 bytes of heap for each object, and the dump as many. One BigHeap$Needle is there to ask for.
 */
public class BigHeap {
    /** An order, its two items, its id's String and byte[], and its map entry; between them they hold 15 references. */
    static final int OBJECTS_PER_ORDER = 6;

    record Customer(String name) {}

    record Product(String name, int cents) {}

    static final class Needle {}

    static final class Item {
        Order order;
        Product product;
        Item next;
        int quantity;
    }

    static final class Order {
        String id;
        Customer customer;
        Item items;
        Order previous;
        Order related;
        Needle needle;
    }

    static final Map<String, Order> ORDERS = new HashMap<>();

    static void fill(int count) {
        Random random = new Random(1);
        Customer[] customers = new Customer[1000];
        Product[] products = new Product[1000];
        for (int i = 0; i < 1000; i++) {
            customers[i] = new Customer("customer " + i);
            products[i] = new Product("product " + i, i);
        }
        Order[] orders = new Order[count];
        for (int i = 0; i < count; i++) {
            Order order = orders[i] = new Order();
            order.id = "order-" + i;
            order.customer = customers[random.nextInt(customers.length)];
            order.previous = orders[Math.max(i - 1, 0)];
            order.related = orders[random.nextInt(i + 1)];
            Item[] items = {new Item(), new Item()};
            for (int n = 0; n < 2; n++) {
                items[n].order = order;
                items[n].product = products[random.nextInt(products.length)];
                items[n].next = items[1 - n];
                items[n].quantity = 1 + n;
            }
            order.items = items[0];
            ORDERS.put(order.id, order);
        }
        orders[count / 2].needle = new Needle();
    }

    public static void main(String[] args) throws Exception {
        if (args.length != 2) {
            System.err.println("usage: java BigHeap.java OBJECTS FILE.hprof");
            System.exit(2);
        }
        fill(Math.max(1, Integer.parseInt(args[0]) / OBJECTS_PER_ORDER));
        Files.deleteIfExists(Path.of(args[1]));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    }
}
