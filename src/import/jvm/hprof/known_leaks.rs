//! Fields through which Android itself keeps a view or an Activity too long, in some versions or on some devices.

const KEYBOARD: &str = "Android's keyboard service keeps the last focused view until another gets the focus";
const FIRST_CONTEXT: &str = "Android keeps the Context that first asked for this service; ask with the application's";
const POOL: &str = "Android does not clear an object that it keeps for reuse";
const BINDER: &str = "Another process of Android holds this callback until its own next collection";

/// The declaring type, the field, and what to tell the user.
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
