//! The page's files, which are compiled into the server.

use bytes::Bytes;
use http_body_util::Full;
use hyper::Response;
use hyper::header::{self, HeaderValue};

/// Nothing inline, nothing from elsewhere, no frame around the page, and no text parsed as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed! {
    "icon.svg" "index.html" "main.js"
    "pages/cube.js" "pages/database.js" "pages/dimension.js" "pages/login.js" "pages/requests.js"
    "pages/shell.js" "pages/sidebar.js" "pages/snapshots.js"
    "palo/catalog.js" "palo/cells.js" "palo/control.js" "palo/hierarchy.js" "palo/session.js"
    "palo/wire.js"
    "pivot/cache.js" "pivot/chart.js" "pivot/csv.js" "pivot/editor.js" "pivot/grid-cells.js"
    "pivot/grid.js" "pivot/keys.js" "pivot/sheet.js" "pivot/shelves.js" "pivot/splash.js"
    "pivot/view.js" "pivot/why.js" "pivot/widths.js"
    "style/base.css" "style/controls.css" "style/insight.css" "style/pages.css" "style/pivot.css"
    "style/tree.css"
    "tree/details.js" "tree/outline.js" "tree/tree.js"
    "ui/dialogs.js" "ui/dom.js" "ui/format.js" "ui/icons.js" "ui/latest.js" "ui/notices.js"
    "ui/parts.js" "ui/route.js" "ui/scroller.js"
};

/// The file that a request's target names, if it names one.
///
/// Files hold no data, so anyone may have them, and a link from another site opens the page.
pub fn file(target: &[u8]) -> Option<Response<Full<Bytes>>> {
    let wanted = match target {
        b"/" | [b'/', b'?', ..] => &[],
        _ => target.strip_prefix(b"/browser")?.split(|&byte| byte == b'?').next()?,
    };
    let wanted =
        if matches!(wanted, b"" | b"/") { b"index.html" } else { wanted.strip_prefix(b"/")? };
    let &(name, text) = FILES.iter().find(|(name, _)| name.as_bytes() == wanted)?;
    let content_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript;charset=utf-8",
        Some("css") => "text/css;charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html;charset=utf-8",
    };
    let mut response = Response::new(Full::new(Bytes::from_static(text.as_bytes())));
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Some(response)
}
