//! What a Java type's name says about it.

use crate::heap::{Habit, HeapBuilder, Role, TypeId};

/// The packages of the runtimes and of their languages' standard libraries.
const RUNTIME_PACKAGES: &str = "java. javax. jdk. sun. com.sun. com.oracle. kotlin. kotlinx. scala. groovy. clojure. \
    android. androidx. com.android. com.google.android.material. dalvik. libcore. org.apache.harmony. org.json. \
    org.w3c. org.xml. org.xmlpull. org.ccil. j$. leakcanary. com.squareup.leakcanary.";

/// Widespread libraries, for where nothing but a name tells them from the program.
const LIBRARY_PACKAGES: &str = "akka. ch.qos. com.amazonaws. com.bumptech.glide. com.codahale. com.facebook.react. \
    com.fasterxml. com.github.benmanes. com.google. com.ibm.icu. com.mongodb. com.mysql. com.squareup. com.typesafe. \
    com.zaxxer. dagger. io.dropwizard. io.grpc. io.ktor. io.lettuce. io.micrometer. io.micronaut. io.netty. \
    io.opentelemetry. io.prometheus. io.quarkus. io.reactivex. io.undertow. io.vertx. it.unimi. jakarta. junit. \
    net.bytebuddy. okhttp3. okio. org.apache. org.codehaus. org.eclipse. org.glassfish. org.gradle. org.h2. \
    org.hibernate. org.jboss. org.jctools. org.joda. org.junit. org.mockito. org.postgresql. org.slf4j. \
    org.springframework. org.yaml. reactor. retrofit2. rx. software.amazon.";

/// What the JVM makes as it links and reflects on code.
const CODE: &str = "java.lang.invoke.LambdaForm java.lang.invoke.MemberName java.lang.invoke.MethodType \
    java.lang.invoke.ResolvedMethodName java.lang.Class$ReflectionData";

const COLLECTION_PACKAGES: &str = "java.util. java.lang.ThreadLocal$ j$.util. android.util. androidx.collection. \
    android.support.v4.util. kotlin.collections. scala.collection. com.google.common.collect. \
    it.unimi.dsi.fastutil. org.eclipse.collections.";

const COLLECTION_ENDINGS: &str = "Map Map1 MapN Multimap Set Set12 SetN List List12 ListN Queue Deque Vector Stack \
    Hashtable Properties Collection Array ArrayCompat ArrayBuffer ListBuffer LruCache Builder";

/// In the order of their descriptors in [`PRIMITIVE_DESCRIPTORS`], which is also that of HPROF's type codes.
pub const PRIMITIVES: [(&str, u8); 8] =
    [("boolean", 1), ("char", 2), ("float", 4), ("double", 8), ("byte", 1), ("short", 2), ("int", 4), ("long", 8)];
const PRIMITIVE_DESCRIPTORS: &str = "ZCFDBSIJ";

pub const CLASS: &str = "java.lang.Class";

const KEYBOARD: &str = "Android's keyboard service keeps the last focused view until another gets the focus";
const FIRST_CONTEXT: &str = "Android keeps the Context that first asked for this service; ask with the application's";
const POOL: &str = "Android does not clear an object that it keeps for reuse";
const BINDER: &str = "Another process of Android holds this callback until its own next collection";

/// Fields through which Android itself keeps a view or an Activity too long, in some versions or on some devices: the
/// declaring type, the field, and what to tell the user.
pub const KNOWN_LEAKS: &[(&str, &str, &str)] = &[
    ("android.view.inputmethod.InputMethodManager", "mCurRootView", KEYBOARD),
    ("android.view.inputmethod.InputMethodManager", "mLastSrvView", KEYBOARD),
    ("android.view.inputmethod.InputMethodManager", "mNextServedView", KEYBOARD),
    ("android.view.inputmethod.InputMethodManager", "mServedInputConnection", KEYBOARD),
    ("android.view.inputmethod.InputMethodManager", "mServedView", KEYBOARD),
    ("android.view.ImeFocusController", "mNextServedView", KEYBOARD),
    ("android.view.ImeFocusController", "mServedView", KEYBOARD),
    ("android.app.ActivityManager", "mContext", FIRST_CONTEXT),
    ("android.media.session.MediaSessionLegacyHelper", "sInstance", FIRST_CONTEXT),
    ("android.net.ConnectivityManager", "sInstance", FIRST_CONTEXT),
    ("android.os.UserManager", "mContext", FIRST_CONTEXT),
    ("android.view.ViewConfiguration", "mContext", FIRST_CONTEXT),
    ("android.text.TextLine", "sCached", POOL),
    ("android.view.ViewGroup$ViewLocationHolder", "mRoot", POOL),
    ("android.view.accessibility.AccessibilityNodeInfo", "mOriginalText", POOL),
    ("android.accounts.AccountManager$AmsTask$Response", "this$1", BINDER),
    ("android.app.Activity$1", "this$0", BINDER),
    ("android.appwidget.AppWidgetHost$Callbacks", "this$0", BINDER),
    ("android.media.MediaScannerConnection", "mContext", BINDER),
    ("android.speech.SpeechRecognizer$InternalListener", "this$0", BINDER),
    ("android.widget.Toast$TN", "mNextView", BINDER),
    ("android.app.ActivityThread$ActivityClientRecord", "nextIdle", "Android keeps an ended Activity in its idle list"),
];

/// `[[Ljava/lang/Object;` as `java.lang.Object[][]`. A name in source form stays as it is.
pub fn source_form(name: &str) -> String {
    let element = name.trim_start_matches('[');
    let dimensions = name.len() - element.len();
    let element = match PRIMITIVE_DESCRIPTORS.find(element) {
        _ if dimensions == 0 => element,
        Some(index) if element.len() == 1 => PRIMITIVES[index].0,
        _ => element.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(element),
    };
    element.replace('/', ".") + &"[]".repeat(dimensions)
}

/// The name of a hidden class, such as a lambda's, without the address that differs from run to run.
pub fn without_address(name: &str) -> Option<&str> {
    let (stem, address) = name.split_once("+0x").or_else(|| name.split_once(".0x"))?;
    address.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'.').then_some(stem)
}

pub fn is_own(name: &str) -> bool {
    let element = name.trim_end_matches("[]");
    let is_primitive = PRIMITIVES.iter().any(|primitive| primitive.0 == element);
    let mut packages = RUNTIME_PACKAGES.split(' ').chain(LIBRARY_PACKAGES.split(' '));
    !is_primitive && !packages.any(|package| name.starts_with(package))
}

/// The part of a type's package that names its maker: `com.example`, or `io.github.someone`.
pub fn package_root(name: &str) -> &str {
    let package = without_address(name).unwrap_or(name).rsplit_once('.').map_or("", |parts| parts.0);
    let parts = match package.split('.').take(2).collect::<Vec<_>>()[..] {
        [_, "github" | "gitlab" | "co"] => 3,
        [domain, _] if domain.len() <= 3 => 2,
        _ => 1,
    };
    package.match_indices('.').nth(parts - 1).map_or(package, |(dot, _)| &package[..dot])
}

/// The role of a type by its own name. A subclass of a type with a role has that role too.
pub fn role(name: &str) -> Role {
    if name.ends_with("[]") {
        Role::Array
    } else if name == "java.lang.String" {
        Role::Text
    } else if name.contains("$$Lambda") || name.contains("$$ExternalSyntheticLambda") {
        Role::Closure
    } else if CODE.split(' ').any(|stem| name.starts_with(stem)) {
        Role::Code
    } else if COLLECTION_PACKAGES.split(' ').any(|package| name.starts_with(package)) {
        role_in_collection_library(name)
    } else {
        Role::Plain
    }
}

fn role_in_collection_library(name: &str) -> Role {
    let ends_with = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    let is_bystander =
        [".locks.", ".regex.", ".stream.", ".logging.", "$Simple"].iter().any(|part| name.contains(part));
    if is_bystander {
        Role::Plain
    } else if ends_with("WeakHashMap$Entry ThreadLocalMap$Entry") {
        Role::Entry { key: "referent" }
    } else if ends_with("$TreeBin $Segment $Index $HeadIndex") {
        Role::Internal
    } else if ends_with("Entry Node $Link") && name.contains('$') {
        Role::Entry { key: "key" }
    } else if ends_with(COLLECTION_ENDINGS) && (name.starts_with("kotlin.") || !name.ends_with("Builder")) {
        Role::Collection
    } else {
        Role::Plain
    }
}

/// Names the type of a class's instances.
pub fn define_instances(builder: &mut HeapBuilder, id: TypeId, name: &str, habit: Habit) {
    builder.define_type(id, without_address(name).unwrap_or(name), habit);
}

/// Names the type of the one object that stands for the class `name`.
pub fn define_class_object(builder: &mut HeapBuilder, id: TypeId, name: &str, own: bool) {
    let name = without_address(name).unwrap_or(name);
    builder.define_type(id, &format!("class {name}"), Habit { role: Role::Class, own });
    builder.list_under(id, CLASS);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_out_in_source_form() {
        let names = ["java/lang/String", "[B", "[[Ljava/lang/Object;", "a.B$C[]", "B", "[LI;", "["];
        let expected = ["java.lang.String", "byte[]", "java.lang.Object[][]", "a.B$C[]", "B", "I[]", "[]"];
        assert_eq!(names.map(source_form), expected);
    }

    #[test]
    fn a_lambda_has_one_name_in_dumps_and_recordings() {
        for name in
            ["App$$Lambda$88+0x00007f6c38009c20", "App$$Lambda$88+0x00007f07.1003752023", "App$$Lambda$88.0x7f6c"]
        {
            assert_eq!(without_address(name), Some("App$$Lambda$88"));
        }
    }

    #[test]
    fn only_the_machinery_of_collections_is_folded() {
        assert_eq!(role("java.util.concurrent.ConcurrentHashMap"), Role::Collection);
        assert_eq!(role("java.util.HashMap$Node"), Role::Entry { key: "key" });
        assert_eq!(role("java.lang.ThreadLocal$ThreadLocalMap$Entry"), Role::Entry { key: "referent" });
        for name in ["app.TodoList", "java.util.AbstractMap$SimpleEntry", "java.util.zip.ZipEntry", "java.util.Timer"] {
            assert_eq!(role(name), Role::Plain, "{name}");
        }
    }
}
