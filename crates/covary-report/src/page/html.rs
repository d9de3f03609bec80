//! Joining the page's source files and its data into one document.

use std::sync::LazyLock;

use serde::Serialize;

use super::Page;
use super::data::Data;
use crate::draw::escape;
use crate::words;

macro_rules! sources {
    ($($name:literal),*) => {
        [$(include_str!(concat!("../../page/", $name))),*]
    };
}

/// The bytes for the title, and for what stands in for the page where scripts do not run.
const FALLBACK_BYTES: usize = 24_000;

/// The document, with a comment such as `<!--data-->` where each part goes.
static TEMPLATE: LazyLock<String> = LazyLock::new(|| {
    let [page, licences] = sources!["index.html", "vendor/LICENSES"];
    let styles = sources!["theme.css", "layout.css", "parts.css"].concat();
    let libraries = sources!["vendor/d3.min.js", "vendor/plot.umd.min.js"].join("\n");
    // In an order in which each comes after those that it needs while loading.
    let modules = sources![
        "data.js",
        "dom.js",
        "format.js",
        "axes.js",
        "marks.js",
        "thinning.js",
        "plots.js",
        "card.js",
        "curves.js",
        "detail.js",
        "table.js",
        "findings.js",
        "missed.js",
        "matrix.js",
        "map.js",
        "skipped.js",
        "main.js"
    ];
    let script = modules.map(without_imports).concat();
    let code = format!(
        "<script>\n/*\n{licences}*/\n{libraries}</script>\n\
         <script type=\"module\">\n{script}</script>"
    );
    page.replacen("<!--styles-->", &format!("<style>\n{styles}</style>"), 1).replacen(
        "<!--code-->",
        &code,
        1,
    )
});

/// Returns the most bytes that a page takes beside its data.
pub(super) fn fixed_size() -> usize {
    TEMPLATE.len() + FALLBACK_BYTES
}

/// None of the parts can hold a comment, since each has its `<` escaped.
pub(super) fn document(data: &Data) -> String {
    let title = data.title.as_deref().map_or(String::new(), |title| format!("{title} · "));
    let script = format!(r#"<script id="data" type="application/json">{}</script>"#, json(data));
    TEMPLATE
        .replacen("<title>", &format!("<title>{}", escape(&title)), 1)
        .replacen("<!--fallback-->", &fallback(data), 1)
        .replacen("<!--data-->", &script, 1)
}

/// Writes JSON that cannot end the `<script>` element around it.
pub(super) fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("the page's data has no maps");
    text.replace('<', r"\u003c")
}

impl Page {
    /// Returns HTML that shows the page inside another, such as a notebook. It runs in a sandboxed
    /// frame, so neither page's styles or scripts can reach the other.
    pub fn framed(&self) -> String {
        // Only these two need escaping in an attribute, and the others would add much to its size.
        let document = self.html.replace('&', "&amp;").replace('"', "&quot;");
        format!(
            "<iframe title=\"Covary report\" sandbox=\"allow-scripts\" style=\"width: 100%; \
             height: 760px; border: 1px solid #8884; box-sizing: border-box\" \
             srcdoc=\"{document}\"></iframe>"
        )
    }
}

/// Lists the first findings in words, for previews that run no scripts.
fn fallback(data: &Data) -> String {
    let [rows, columns] = [data.rows, data.columns].map(words::count);
    let [found, tested] = [data.discoveries, data.tested].map(|n| words::count(n as usize));
    let mut html =
        format!("<p>{rows} rows, {columns} columns: {found} of {tested} pairs related.</p><ol>");
    let leading = data.pairs.iter().filter(|pair| pair.lead.is_some());
    for portrait in leading.filter_map(|pair| pair.portrait.as_ref()).take(20) {
        let item = format!("<li>{}</li>", escape(&portrait.sentence.0.concat()));
        if html.len() + item.len() > FALLBACK_BYTES - 2000 {
            break;
        }
        html += &item;
    }
    html + "</ol>"
}

/// The modules become one, so each `import` statement goes, however many lines it takes.
fn without_imports(module: &str) -> String {
    let mut importing = false;
    let is_kept = |line: &&str| {
        let dropped = importing || line.starts_with("import ");
        importing = dropped && !line.trim_end().ends_with(';');
        !dropped
    };
    module.split_inclusive('\n').filter(is_kept).collect()
}
