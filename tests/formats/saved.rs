//! A table gives the same result however it was saved, through each reader of tables.

use crate::read::{edges, reports};

/// The ways in which people and spreadsheets save a clean table of commas.
fn ways_to_save(clean: &str) -> Vec<Vec<u8>> {
    let (header, rows) = clean.split_once('\n').unwrap();
    let each_cell = |change: fn(&str) -> String, separator: &str| -> String {
        let row = |row: &str| row.split(',').map(change).collect::<Vec<_>>().join(separator) + "\n";
        clean.lines().map(row).collect()
    };
    let decimal_comma = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => cell.replace('.', ","),
        Err(_) => cell.to_owned(),
    };
    let semicolons = each_cell(decimal_comma, ";");
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().to_owned(),
        clean.replace(',', "\t"),
        clean.replace('\n', ",,\n"),
        format!("Export from a to b, 4 March\n\n{clean}"),
        format!("[Confidential]\n{clean}"),
        format!("\n{header}\n\n,,\n{}", rows.replace('\n', "\n \n")),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("{clean}\u{feff}{clean}").replacen(rows, "", 1),
        each_cell(|cell| format!("  {cell} "), ","),
        each_cell(|cell| format!("\"{cell}\""), ","),
        each_cell(|cell| format!("\"{cell}\""), ", "),
        format!("\u{feff}sep=;\r\n{}", semicolons.replace('\n', "\r\n")),
        semicolons,
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[track_caller]
fn assert_same(
    read: fn(Vec<u8>, &str) -> Vec<String>,
    clean: &str,
    query: &str,
    expected: &[&str],
) {
    for saved in ways_to_save(clean).into_iter().chain([clean.into()]) {
        println!("{}", saved.escape_ascii());
        assert_eq!(read(saved, query), expected);
    }
}

#[test]
fn an_edge_table() {
    assert_same(edges, "source,target,probability\na,b,0.25\nb,c,1\n", "", &["a-b 0.25", "b-c 1"]);
}

#[test]
fn a_table_of_flows() {
    for (log, query) in [
        (
            "ts,sa,da,sp,dp,pr\n2025-03-04 00:00:00,10.0.0.1,10.0.0.2,50123,445,TCP\n",
            "format=flows",
        ),
        ("ts,id.orig_h,id.resp_h,conn_state\n1741046400.25,10.0.0.1,10.0.0.2,SF\n", "format=zeek"),
        (
            "timestamp,event_type,src_ip,dest_ip\n1741046400.25,flow,10.0.0.1,10.0.0.2\n",
            "format=suricata",
        ),
    ] {
        assert_same(edges, log, query, &["10.0.0.1>10.0.0.2 0.1"]);
    }
}

#[test]
fn flows_that_went_through_pandas_or_a_spreadsheet() {
    for log in [
        "First Seen,Proto,Src Addr,Src Port,Dst Addr,Dst Port\n1741046400.0,6.0,10.0.0.1,50123.0,10.0.0.2,445.0\n",
        "start,srcaddr,srcport,dstaddr,dstport\n1741046400,10.0.0.1,\"50,123\",10.0.0.2,445\n",
        "#path;conn;;\n#fields;ts;id.orig_h;id.resp_h;id.resp_p\n1741046400,5;10.0.0.1;10.0.0.2;445;\n",
    ] {
        assert_eq!(edges(log, "format=auto&ports=445"), ["10.0.0.1>10.0.0.2 0.1"]);
    }
}

#[test]
fn a_table_of_reports() {
    assert_same(reports, "host,tick,status\na,1,clean\nb,2,\n", "", &["1 a clean", "2 b"]);
}

#[test]
fn a_table_of_alerts() {
    for (header, rest, query) in [
        ("seen,device", "", "host_field=device&time_field=seen"),
        ("ts,src,note", ",Scan", "format=zeek"),
        ("timestamp,src_ip,event_type", ",alert", "format=suricata"),
        ("@timestamp,host.ip", "", "format=ecs"),
        ("time,device.ip,class_uid", ",2004", "format=ocsf"),
        ("timestamp,agent.name,rule.level", ",7", "format=wazuh"),
    ] {
        let table = format!("{header}\n1741046400.25,10.0.0.1{rest}\n");
        assert_same(reports, &table, query, &["2025-03-04T00:00:00.25Z 10.0.0.1"]);
    }
}
