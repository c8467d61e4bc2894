//! Topologies from edge tables, JSON, GraphML and GML.

use wormtrace::formats::ErrorKind;

use crate::read::{assert_says, edges, edges_of, ignored, topology, try_topology};

#[test]
fn our_json_gives_its_name_direction_and_probabilities() {
    let file = r#"{"name": "office", "directed": true, "hosts": [{"name": "alone"}], "edges": [
        {"source": "a", "target": "b", "probability": 0.3}, {"source": "b", "target": "c"},
        {"source": "A", "target": "b", "probability": 1}, {"source": "c", "target": "c"}]}"#;
    let loaded = topology(file, "");
    assert_eq!((loaded.name.as_deref(), loaded.topology.host_count()), (Some("office"), 4));
    assert_eq!(edges_of(&loaded.topology), ["a>b 1", "b>c 0.1"]);
    assert_eq!((loaded.summary.kept, loaded.summary.ignored_count()), (3, 1));
    assert_eq!(edges(file, "directed=false"), ["a-b 1", "b-c 0.1"]);
    assert_eq!(topology(r#"{"edges": []}"#, "").topology.host_count(), 0);
}

#[test]
fn a_fault_in_a_graph_refuses_it_and_names_the_place() {
    for (file, words) in [
        (
            r#"{"edges":[{"source":"a","target":"b"},{"source":"a","target":"b","probability":1.5}]}"#,
            &["edges[1]", "`probability`", "1.5"][..],
        ),
        (r#"{"edges":[{"source":"a"}]}"#, &["edges[0]", "`target` is missing"]),
        (
            r#"{"edges":[{"source":"a","target":"b","probabilty":1}]}"#,
            &["did you mean `probability`"],
        ),
        (r#"{"edges":[],"hosts":[{"name":"a","role":"scaner"}]}"#, &["hosts[0]", "`role`"]),
        (
            r#"{"edges":[],"hosts":[{"name":"a","false_negative_rate":2}]}"#,
            &["`false_negative_rate`"],
        ),
        (r#"{"edges":[],"directed":"yes"}"#, &["`directed`"]),
        (r#"{"name":"a","edgs":[]}"#, &["`edges`", "edgs"]),
        (r#"{"edges":[{"source":"a","target":"b"}"#, &["ends inside an array"]),
        ("source,target,probability\na,b,0.5\nb,c,NaN\n", &["line 3", "`probability`"]),
        ("source,target,probability\na,b,0,5\n", &["line 2", "4 cells under 3 columns"]),
        ("graph [\n edge [ source 1 ]\n]", &["line 2", "`target` is missing"]),
        ("graph [ node [ id 1 ]", &["last `]`"]),
        (
            "graph [ node [ id 1 label \"a\" ] edge [ source 1 target 2 ] ]",
            &["\"2\", which no node has"],
        ),
        ("<graphml>\n<graph></graphml>", &["line 2", "not valid XML"]),
        ("<graphml><graph>", &["ends before"]),
        ("<gexf/>", &["gexf"]),
    ] {
        assert_says(try_topology(file, "").unwrap_err(), words);
    }
}

#[test]
fn a_long_table_is_read_whole_and_its_first_fault_is_named() {
    let rows: String = (0..20_000).map(|host| format!("h{host},H{}\n", host + 1)).collect();
    let chain = topology(format!("source,target\n{rows}"), "directed=true").topology;
    assert_eq!((chain.host_count(), chain.edge_count()), (20_001, 20_000));
    assert_eq!(
        (chain.targets(19_999).hosts, chain.infectors(19_999).hosts),
        (&[20_000][..], &[19_998][..])
    );
    let faulty = format!("source,target\n{rows}a,b\u{7}\n{rows}c\n");
    assert_says(try_topology(faulty, "").unwrap_err(), &["line 20002", "control"]);
}

#[test]
fn node_link_json_has_links_or_edges_and_numeric_ids() {
    for key in ["links", "edges"] {
        let file = format!(
            r#"{{"directed":false,"multigraph":false,"graph":{{"name":"g"}},
                "{key}":[{{"source":0,"target":1,"weight":1.0}}],"nodes":[{{"id":0,"name":"NL"}},{{"id":1}},{{"id":2}}]}}"#
        );
        let loaded = topology(&file, "").topology;
        assert_eq!((loaded.host_count(), loaded.find("nl")), (3, Some(0)));
        assert_eq!(edges_of(&loaded), ["0-1 0.1"]);
    }
    let d3 = r#"{"nodes":[{"name":"a"},{"name":"b"}],"links":[{"source":1,"target":0}]}"#;
    assert_eq!(edges(d3, ""), ["a-b 0.1"]);
}

#[test]
fn edges_alone_may_come_as_json_records() {
    for file in [r#"[{"source":"a","target":"b"}]"#, r#"{"src":"a","dst":"b"}"#] {
        assert_eq!(edges(file, ""), ["a-b 0.1"]);
    }
}

#[test]
fn a_weight_is_a_probability_only_if_the_user_says_so() {
    for file in [
        "source,target,weight\na,b,0.7\n",
        r#"{"links":[{"source":"a","target":"b","weight":0.7}]}"#,
        r#"graph [ edge [ source "a" target "b" weight 0.7 ] ]"#,
        r#"<graphml><key id="w" for="edge" attr.name="weight"><default>0.7</default></key>
           <graph><edge source="a" target="b"/></graph></graphml>"#,
    ] {
        assert_eq!(edges(file, ""), ["a-b 0.1"]);
        assert_says(topology(file, "").summary.notes.join("\n"), &["probability_field"]);
        assert_eq!(edges(file, "probability_field=weight"), ["a-b 0.7"]);
        assert_says(try_topology(file, "probability_field=cost").unwrap_err(), &["cost"]);
    }
}

#[test]
fn a_snap_list_has_comments_no_header_and_both_directions() {
    let rows = "0\t1\n1\t0\n1\t2\n2\t1\n";
    for comments in [
        "",
        "# Edges from a to b\n",
        "# Undirected graph: x.txt\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n",
    ] {
        assert_eq!(edges(comments.to_owned() + rows, ""), ["0-1 0.1", "1-2 0.1"], "{comments}");
    }
    assert_eq!(edges("# Directed graph (each pair once)\n0 1\n", ""), ["0>1 0.1"]);
    assert_eq!(edges("a;b;0,3\nb;c;1\n", "probability_field=3"), ["a-b 0.3", "b-c 1"]);
    assert_eq!(edges("a b {'weight': 3}\nb  c {}\n", ""), ["a-b 0.1", "b-c 0.1"]);
}

#[test]
fn an_unknown_header_is_not_taken_for_an_edge() {
    for file in [
        "Client,Server\nws-1,dc1\n",
        "left,right,p\na,b,0.3\n",
        "u v\n1 2\n",
        "my network\na,b\nb,c\n",
    ] {
        let error = try_topology(file, "").unwrap_err();
        assert_eq!(error.kind, ErrorKind::WrongKind);
        assert_says(error, &["source_field"]);
    }
    assert_eq!(
        edges("Client,Server\nws-1,dc1\n", "source_field=client&target_field=server"),
        ["dc1-ws-1 0.1"]
    );
}

#[test]
fn gml_hosts_go_by_their_labels_only_if_those_are_unique() {
    let file = |label| {
        format!(
            "Creator \"x\"\n# comment\ngraph\n[\n directed 1\n node [ id 1 label \"Z&#252;rich\" graphics [ id 9 ] ]\n node [ id 2 label \"a [b]\" ]\n\
         node [ id 3 {label} ]\n edge [ source 1 target 2 ] edge [ source 1 target 2 probability 0.5 ]\n]"
        )
    };
    assert_eq!(edges(file("label \"R&D\""), ""), ["Zürich>a [b] 0.5"]);
    for label in ["label \"A [b]\"", ""] {
        assert_eq!(edges(file(label), ""), ["1>2 0.5"]);
        assert_eq!(topology(file(label), "").topology.find("zürich"), Some(0));
    }
}

#[test]
fn graphml_gives_labels_probabilities_and_the_traits_of_hosts() {
    let file = r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="g" for="graph" attr.name="label"/><key id="l" for="node" attr.name="label"/>
        <key id="i" for="node" attr.name="id"/><key id="m" for="node" attr.name="false_negative_rate"/>
        <key id="p" for="edge" attr.name="probability"/>
        <graph edgedefault="directed"><data key="g">Office</data>
          <edge source="n0" target="n1"><data key="p">0.25</data></edge>
          <node id="n0"><data key="i">7</data><data key="l">R&amp;D</data></node>
          <node id="n1"><data key="l"><![CDATA[printer]]></data><data key="m">1</data></node>
        </graph></graphml>"#;
    let loaded = topology(file, "").topology;
    assert_eq!(edges_of(&loaded), ["R&D>printer 0.25"]);
    assert_eq!(loaded.traits(1).false_negative_rate, Some(1.0));
}

#[test]
fn graphml_of_yed_has_node_labels_groups_and_mixed_directions() {
    let node = |id, label| {
        format!(
            r#"<node id="{id}"><data key="d6"><y:ShapeNode><y:NodeLabel>{label}<y:LabelModel>x</y:LabelModel></y:NodeLabel></y:ShapeNode></data>"#
        )
    };
    let file = format!(
        r#"<graphml><key id="d6" yfiles.type="nodegraphics"/><graph edgedefault="undirected">
           {}<graph>{}</node></graph></node>{}</node>
           <edge source="n0" target="n1"/><edge source="n0::n0" target="n1" directed="true"/></graph></graphml>"#,
        node("n0", "a"),
        node("n0::n0", "b"),
        node("n1", "c")
    );
    assert_eq!(edges(file, ""), ["a>c 0.1", "b>c 0.1", "c>a 0.1"]);
}

#[test]
fn entities_that_a_graphml_file_declares_are_not_expanded() {
    let file = r#"<!DOCTYPE graphml [<!ENTITY a "aaaa">]><graphml><graph><node id="&a;"/></graph></graphml>"#;
    assert_eq!(try_topology(file, "").unwrap_err().kind, ErrorKind::Malformed);
}

#[test]
fn what_a_firewall_denied_is_no_edge() {
    let table = "Source address,Destination address,Action\na,b,Allow\na,c,Deny\nb,c,reset-both\n";
    let json = r#"{"edges":[{"src":"a","dst":"b"},{"src":"a","dst":"c","action":"DROP"},
                            {"src":"b","dst":"c","verdict":"blocked"}]}"#;
    for file in [table, json] {
        assert_eq!(edges(file, ""), ["a-b 0.1"]);
        assert_eq!(ignored(&topology(file, "").summary), [("the firewall denied it", 2)]);
    }
}

#[test]
fn a_log_with_no_header_is_not_taken_for_a_list_of_edges() {
    let flow = "3 eni-3 10.0.0.1 10.0.0.2 39812 80\n";
    for log in [flow, "1741046400.25\t10.0.0.1\t10.0.0.2\n", "2025-03-04 10:00:00 a b\n"] {
        assert_says(try_topology(log, "").unwrap_err(), &["log with no header"]);
    }
    assert_eq!(edges(flow, "source_field=3&target_field=4"), ["10.0.0.1-10.0.0.2 0.1"]);
    assert_eq!(edges("214328887 34428380 1 1741046400\n", ""), ["214328887-34428380 0.1"]);
}

#[test]
fn a_file_that_yields_no_edge_is_refused() {
    for (file, words) in [
        ("source,target\n", "no edges"),
        ("source,target,action\na,b,deny\n", "denied"),
        ("source,target,commenta,b,xb,c,y", "--data-binary"),
        ("graph []", "no edges"),
        ("<graphml><graph/></graphml>", "no edges"),
        (r#"{"graph":{"edges":[{"source":"a","target":"b"}]}}"#, "`edges` or `links` at its top"),
    ] {
        assert_says(try_topology(file, "").unwrap_err(), &[words]);
    }
}

#[test]
fn the_links_of_old_networkx_count_the_nodes_whatever_their_ids() {
    let file = r#"{"nodes":[{"id":"a"},{"id":"b"},{"id":"c"}],"links":[{"source":2,"target":0}]}"#;
    assert_eq!(edges(file, ""), ["a-c 0.1"]);
    let by_id = r#"{"nodes":[{"id":1},{"id":0},{"id":7}],"links":[{"source":1.0,"target":7}]}"#;
    assert_eq!(edges(by_id, ""), ["1-7 0.1"]);
}

#[test]
fn a_node_is_found_by_its_name_or_by_an_id_that_was_not_counted_out() {
    let igraph = r#"<graphml><key id="n" for="node" attr.name="name"/><graph>
        <node id="n0"><data key="n">a</data></node><node id="n1"><data key="n">b</data></node>
        <edge source="n0" target="n1"/></graph></graphml>"#;
    assert_eq!(edges(igraph, ""), ["a-b 0.1"]);
    let labelled = r#"graph [ node [ id "ws-4" label "Front desk" ] node [ id 2 label "b" ]
                              edge [ source "ws-4" target 2 ] ]"#;
    let loaded = topology(labelled, "").topology;
    assert_eq!((loaded.find("ws-4"), loaded.find("2")), (Some(0), None));
}

#[test]
fn a_graphml_key_for_nodes_says_nothing_of_edges() {
    let file = r#"<graphml><key id="p" for="node" attr.name="probability"><default>0.9</default></key>
        <graph><edge source="a" target="b"/></graph></graphml>"#;
    assert_eq!(edges(file, ""), ["a-b 0.1"]);
}
