//! Plain reports, and other JSON and CSV by field names.

use wormtrace::formats::ErrorKind;

use crate::read::{assert_says, ignored, reports, summary, try_reports};

#[test]
fn every_form_of_report_is_read() {
    let body = r#"
        {"host": "ws-17", "tick": 12}
        {"tick": 13, "hosts": ["ws-4", 9]}
        {"tick": 14, "hosts": []}
        {"host": "10.0.3.7", "time": "2027-01-02T09:14:05Z", "sensor": "edr"}
        {"host": "ws-17", "tick": 12, "target": "dc1"}
        {"host": "ws-2", "tick": 9, "status": "clean"}
        {"host": "ws-4", "tick": 20, "status": "infected", "since": 7}
        {"host": "w\u0073-17", "tick": -15, "status": "contained", "target": null}"#;
    let expected = [
        "12 ws-17",
        "13 ws-4",
        "13 9",
        "14 quiet",
        "2027-01-02T09:14:05Z 10.0.3.7",
        "12 ws-17>dc1",
        "9 ws-2 clean",
        "20 ws-4 infected since 7",
        "-15 ws-17 contained",
    ];
    assert_eq!(reports(body, ""), expected);
}

#[test]
fn objects_may_stand_in_an_array_on_lines_or_simply_joined() {
    let (a, b) = (r#"{"host":"a","tick":1}"#, "{\n\"host\": \"b\",\n\"tick\": 2\n}");
    for body in
        [format!("[{a},{b}]"), format!("{a}\r\n{b}\n"), format!("{a}{b}"), format!("[{a}]\n[{b}]")]
    {
        assert_eq!(reports(&body, ""), ["1 a", "2 b"], "{body}");
    }
    assert!(reports("[]", "").is_empty());
}

#[test]
fn a_bad_record_costs_only_itself() {
    for bad in [
        r#"{"host":"x","tick":"soon"}"#,
        r#"{"host":"x","tick":1e30}"#,
        r#"{"host":"x","tick":1.5}"#,
        r#"{"host":"x","tick":9223372036854775807}"#,
        r#"{"host":"x"}"#,
        r#"{"tick":1}"#,
        r#"{"host":"","tick":1}"#,
        r#"{"host":{"a":1},"tick":1}"#,
        r#"{"host":"x\u001b","tick":1}"#,
        r#"{"hosts":["x",true],"tick":1}"#,
        r#"{"host":"x","tick":1,"status":"fine"}"#,
        r#"{"host":"x","tick":1,"time":"2025-01-01T00:00Z"}"#,
        r#"{"host":"x","tick":1,"since":0}"#,
        r#"{"host":"x","tick":1,"status":"infected","since":2}"#,
        r#"{"host":"x","tick":"#,
        r#"{"host":"x","#,
        r#"{"host":"x"#,
        r#"{"host":"x","tick":1"#,
        r#"{"hosts":["#,
        "{host: x}",
        "not json",
        "42",
        "null",
        "}",
    ] {
        let body = format!("{{\"host\":\"a\",\"tick\":1}}\n{bad}\n{{\"host\":\"b\",\"tick\":2}}\n");
        assert_eq!(reports(body, ""), ["1 a", "rejected line 2", "2 b"], "{bad}");
    }
}

#[test]
fn a_bad_first_line_or_element_spares_the_rest() {
    assert_eq!(reports("oops\n{\"host\":\"b\",\"tick\":2}", ""), ["rejected line 1", "2 b"]);
    let array = r#"[{"host":"a","tick":1},{"host":x},7,{"host":"b","tick":2}]"#;
    assert_eq!(reports(array, ""), ["1 a", "rejected line 1", "rejected line 1", "2 b"]);
    assert_eq!(reports(r#"[{"host":"a","tick":1},"#, ""), ["1 a", "rejected line 1"]);
}

#[test]
fn a_bad_row_costs_only_itself() {
    let table = "host,tick\na,1\nb,two\n\"c,3\nd,4,5\ne,6\n";
    let expected = ["1 a", "rejected line 3", "rejected line 4", "rejected line 5", "6 e"];
    assert_eq!(reports(table, ""), expected);
}

#[test]
fn a_rejection_names_the_field_the_value_and_what_was_expected() {
    let error = try_reports("\n\n{\"host\":\"a\",\"tick\":\"soon\"}", "").unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidValue);
    assert_says(error, &["line 3", "`tick`", "\"soon\"", "whole number"]);
}

#[test]
fn a_misspelt_status_is_not_taken_for_a_detection() {
    let error = try_reports(r#"{"host":"a","tick":1,"stauts":"clean"}"#, "").unwrap_err();
    assert_says(error, &["stauts", "did you mean `status`"]);
}

#[test]
fn a_body_with_nothing_readable_is_refused() {
    for (body, kind) in [
        ("", ErrorKind::Empty),
        (" \n", ErrorKind::Empty),
        ("{", ErrorKind::Malformed),
        ("hello", ErrorKind::WrongKind),
    ] {
        assert_eq!(try_reports(body, "").unwrap_err().kind, kind, "{body:?}");
    }
}

#[test]
fn any_json_is_read_by_field_names() {
    let body = r#"{"at":1741119913,"device":{"name":"a"},"status":"New","rule":"Worm"}
                  {"at":1741119914,"device.name":"b","rule":"Adware"}"#;
    let query = "host_field=device.name&time_field=at&signature_field=rule&signature=WORM";
    assert_eq!(reports(body, query), ["2025-03-04T20:25:13Z a"]);
}

#[test]
fn a_portal_export_is_read_with_its_cells_over_several_lines() {
    let export = "\u{feff}Alerts, last 7 days\r\n\r\nTitle,Device Name,First activity,Severity\r\n\
                  \"Worm, \"\"new\"\"\r\nvariant\",ws-4,\"Mar 4, 2025 8:25:13 PM\",High\r\n\
                  Adware,ws-5,\"Mar 4, 2025 8:26:00 PM\",Low\r\nWorm,ws-6,yesterday,High\r\n";
    let query = "host_field=Device Name&time_field=first_activity&severity=medium";
    assert_eq!(reports(export, query), ["2025-03-04T20:25:13Z ws-4", "rejected line 7"]);
    assert_eq!(ignored(&summary(export, query)), [("less severe than `severity`", 1)]);
}

#[test]
fn a_table_with_other_columns_is_told_which_parameters_to_set() {
    let export = "Alerts, last week\nAsset,Seen,Rule\nws-4,1741119913,Worm\n";
    let refusal = |query| try_reports(export, query).unwrap_err().to_string();
    assert_says(refusal(""), &["`host_field`", "`time_field`", r#""Asset", "Seen", "Rule""#]);
    assert!(!refusal("host_field=asset").contains("host_field"));
    let misnamed = refusal("host_field=asset&time_field=seen&signature_field=title");
    assert_says(misnamed, &["`signature_field` is \"title\", which is no column"]);
}

#[test]
fn a_filter_never_drops_a_finding_of_the_responder() {
    let table = "host,tick,status,signature\na,1,,Adware\nb,2,clean,\n";
    assert_eq!(reports(table, "signature=worm"), ["2 b clean"]);
}

#[test]
fn a_column_called_hosts_adds_no_report_beside_the_users_own_field() {
    let export = "Device,Seen,Hosts\nws-4,1741119913,3\n";
    assert_eq!(reports(export, "host_field=device&time_field=seen"), ["2025-03-04T20:25:13Z ws-4"]);
    let listed = "Hosts,tick\na;b,1\n";
    assert_eq!(reports(listed, "host_field=Hosts"), ["1 a", "1 b"]);
}

#[test]
fn an_exports_everyday_columns_are_found_where_only_one_fits() {
    let export =
        "Timestamp,DeviceName,Title,Status\n1741119913,a,Worm,New\n1741119914,b,Adware,New\n";
    assert_eq!(reports(export, "signature=worm"), ["2025-03-04T20:25:13Z a"]);
    assert_says(&summary(export, "").notes[0], &["\"DeviceName\"", "`host_field`"]);
    let two_hosts = try_reports("Computer,Endpoint,tick\na,b,1\n", "").unwrap_err();
    assert_says(two_hosts, &["set `host_field`", "\"Endpoint\""]);
}

#[test]
fn a_responders_sheet_with_everyday_columns_must_still_spell_its_status() {
    let sheet = "Hostname,tick,Status\na,1,clean\nb,2,not infected\n";
    assert_eq!(reports(sheet, ""), ["1 a clean", "rejected line 3"]);
}

#[test]
fn a_filter_on_rule_names_says_when_there_are_none() {
    let table = "host,tick\na,1\n";
    assert_says(&summary(table, "signature=worm").ignored[0].reason, &["`signature_field`"]);
    assert_says(&summary(table, "exclude_signature=scan").notes[0], &["`signature_field`"]);
}

#[test]
fn a_row_that_starts_with_a_tickets_number_is_no_comment() {
    assert_eq!(reports("id,host,tick\n#4711,a,1\n# b,c,2\n#N/A,d,3\n", ""), ["1 a", "3 d"]);
    assert_eq!(reports("tick,host\n#1,a\n2,b\n", ""), ["2 b"]);
}

#[test]
fn the_total_under_a_spreadsheet_is_no_host() {
    assert_eq!(reports("host,tick\nTotal,1\nb,2\nTotal,3\n\n", ""), ["1 Total", "2 b"]);
}

#[test]
fn a_body_that_came_in_a_wrapper_or_lost_its_line_ends_is_told_so() {
    let form = "--x\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\nhost,tick\na,1\n--x--";
    for (body, words) in [
        ("host,ticka,1b,2", "--data-binary"),
        ("host,tick,statusa,1,clean", "--data-binary"),
        (form, "form upload"),
        (r#"{"took":3,"hits":{"hits":[{"_source":{"host":"a","tick":1}}]}}"#, ".hits.hits"),
    ] {
        assert_says(try_reports(body, "").unwrap_err(), &[words]);
    }
}

#[test]
fn splunks_forwarder_is_not_blamed_for_the_alerts_that_it_sent() {
    let export = "_time,host,dest\n1741119913,forwarder,ws-4\n";
    assert_says(try_reports(export, "").unwrap_err(), &["`host_field`", "\"dest\"", "Splunk"]);
    assert_eq!(reports(export, "host_field=dest"), ["2025-03-04T20:25:13Z ws-4"]);
}
