import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.source.util.JavacTask;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;
import javax.tools.ToolProvider;

/**
 * Dumps a real program's heap: that of javac once it has read every class of the JDK, as an IDE or a build daemon
 * holds one for each project.
 *
 * <pre>java -Xmx4g JavacHeap.java COMPILERS javac.hprof</pre>
 */
public class JavacHeap {
    static void read(Element element) {
        element.getAnnotationMirrors();
        element.getEnclosedElements().forEach(JavacHeap::read);
    }

    static JavacTask compiler() {
        List<String> modules =
            ModuleFinder.ofSystem().findAll().stream().map(module -> module.descriptor().name()).toList();
        List<String> options = List.of("--add-modules", String.join(",", modules));
        JavacTask task =
            (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, message -> {}, options, null, null);
        task.getElements().getTypeElement("java.lang.Object");
        modules.forEach(name -> read(task.getElements().getModuleElement(name)));
        return task;
    }

    public static void main(String[] args) throws Exception {
        List<JavacTask> compilers = new ArrayList<>();
        while (compilers.size() < Integer.parseInt(args[0])) {
            compilers.add(compiler());
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
        Reference.reachabilityFence(compilers);
    }
}
