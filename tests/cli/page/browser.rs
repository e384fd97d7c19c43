//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::has;

/// The browser reads on descriptor 3 and writes on 4. `timeout` ends one that hangs.
const START: &str = r#"exec timeout 300 chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --window-size=1400,1000 --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --disable-dev-shm-usage";

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Exceptions, refusals by the page's policy, and the like.
    pub complaints: Vec<Value>,
    loaded: bool,
    _profile: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Browser {
    /// `None` if there is no Chromium, and then the calling test must return.
    pub fn start() -> Option<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        has("chromium").then_some(())?;
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let _profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh"]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", _profile.path().display()));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let (session, calls, complaints, loaded) = (None, 0, Vec::new(), false);
        let mut browser =
            Self { child, replies, session, calls, complaints, loaded, _profile, _turn };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "the browser has gone");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        match message["method"].as_str() {
            Some("Page.loadEventFired") => self.loaded = true,
            Some("Runtime.exceptionThrown" | "Log.entryAdded") => {
                self.complaints.push(message.clone())
            }
            _ => {}
        }
        message
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.child.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    pub fn open(&mut self, page: &Path) -> &mut Self {
        self.go_to(&format!("file://{}", page.display()))
    }

    pub fn go_to(&mut self, url: &str) -> &mut Self {
        self.eval("0");
        self.loaded = false;
        self.call("Page.navigate", json!({"url": url}));
        while !self.loaded {
            self.receive();
        }
        self
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that matches.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("document.querySelectorAll({})", json!(selector));
        serde_json::from_value(self.eval(&format!("[...{all}].map(it => it.textContent)"))).unwrap()
    }

    /// Asserts that something that matches holds `text`, and that the page has met no error.
    #[track_caller]
    pub fn shows(&mut self, selector: &str, text: &str) -> &mut Self {
        let found = self.texts(selector);
        assert_eq!(self.complaints, [Value::Null; 0]);
        assert!(found.iter().any(|it| it.contains(text)), "no {text:?} in {selector}: {found:?}");
        self
    }

    /// Presses keys, separated by spaces. A `^` before one holds Control.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for word in keys.split(' ') {
            let key = word.trim_start_matches('^');
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Escape" => (27, ""),
                "End" => (35, ""),
                "Home" => (36, ""),
                "ArrowLeft" => (37, ""),
                "ArrowUp" => (38, ""),
                "ArrowRight" => (39, ""),
                "ArrowDown" => (40, ""),
                typed => (0, typed),
            };
            let modifiers = if key == word { 0 } else { 2 };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
        self
    }

    /// Types over what a text field holds.
    pub fn fill(&mut self, selector: &str, text: &str) -> &mut Self {
        let field = format!("document.querySelector({})", json!(selector));
        self.eval(&format!("{field}.focus(), {field}.select()"));
        self.call("Input.insertText", json!({"text": text}));
        self
    }

    /// Picks the option of a menu that has this value.
    pub fn choose(&mut self, selector: &str, value: &str) -> &mut Self {
        let menu = format!("document.querySelector({})", json!(selector));
        self.eval(&format!("{menu}.value = {}", json!(value)));
        self.eval(&format!("{menu}.dispatchEvent(new Event('input', {{bubbles: true}}))"));
        self
    }

    /// Presses Tab until something that matches has the focus.
    #[track_caller]
    pub fn tab_to(&mut self, selector: &str) -> &mut Self {
        let there = format!("document.activeElement.matches({})", json!(selector));
        assert!((0..60).any(|_| self.press("Tab").eval(&there) == true), "Tab misses {selector}");
        self
    }

    /// Clicks with the mouse on the first element that matches.
    pub fn click(&mut self, selector: &str) -> &mut Self {
        let find = format!("document.querySelector({})", json!(selector));
        self.eval(&format!("{find}.scrollIntoView({{block: 'nearest'}})"));
        let area = self.eval(&format!("{find}.getBoundingClientRect().toJSON()"));
        let [x, y] = ["x", "y"].map(|axis| area[axis].as_f64().unwrap() + 8.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }
}

/// The browser ends when its pipe is closed, which `wait` does.
impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
