//! schemathesis, against a server of this test's own.

use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::server::Server;

/// Aims the questions at a topology that has reports.
const CONFIG: &str = r#"
[[operations]]
include-operation-id-regex = "^(get|list|export|post)_|model"
parameters = { "path.name" = "net", "path.host" = "b" }
"#;

/// Left out: that all which fits the schema is accepted, since a body has more rules than JSON
/// Schema can state; and that all else is refused, since a bad record never fails its batch.
const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
                      response_headers_conformance,response_schema_conformance,unsupported_method";

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_server_error_and_no_mismatch_with_the_spec() {
    let server = Server::with(&[("WORMTRACE_TOKEN", "admin"), ("WORMTRACE_READ_TOKEN", "reader")]);
    let admin = server.with_token("admin");
    admin.add_line("net");
    admin.post("net/detections", json!([{"host": "b", "tick": 1}, {"host": "d", "tick": 4}])).ok();
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("schemathesis.toml"), CONFIG).unwrap();
    // The admin soon deletes that topology, so the reader goes first.
    for token in ["reader", "admin"] {
        let status = Command::new("schemathesis")
            .current_dir(&folder)
            .args(["run", &server.url("/openapi.json"), "--checks", CHECKS, "--seed", "1"])
            .args(["--header", &format!("Authorization: Bearer {token}"), "--max-examples", "100"])
            // An event stream never ends, so there is no whole answer to check.
            .args(["--exclude-operation-id", "get_events"])
            .status();
        assert!(status.unwrap().success());
    }
}
