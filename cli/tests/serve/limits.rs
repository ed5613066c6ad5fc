//! Past each limit a call is refused and the server lives on; at full size, the limit is reached too.

use std::thread::scope;

use palomino_testkit::wire::Wire;

use crate::process::{Process, assert_refusal, with_cube};
use crate::{join, sized};

#[test]
fn the_size_of_a_request() {
    let server = Process::start(&[]);
    let send = |head: &str| Wire::open(server.address).unwrap().exchange(head.as_bytes()).unwrap();
    let with = |headers: &str| send(&format!("POST /server/info HTTP/1.1\r\n{headers}\r\n"));
    assert_refusal(&with("Content-Length: 67108865\r\n"), "at most 64 MiB");
    assert_refusal(&send(&format!("GET /?{}", "x".repeat(64 << 20))), "at most 64 MiB");
    assert_eq!(with(&"A: b\r\n".repeat(100)).status(), 200);
    assert_refusal(&with(&"A: b\r\n".repeat(101)), "at most 100 headers");
    assert_refusal(&with(&format!("A: {}\r\n", "b".repeat(64 << 10))), "64 KiB");
    let mut caller = server.caller();
    caller.run(&[&format!("/server/info?{}", "a&".repeat(9990))]);
    caller.refused(&format!("/server/info?{}", "a&".repeat(10_000)), "10000 parameters");
}

#[test]
fn the_largest_requests_at_once() {
    let (server, bytes) = (Process::start(&[]), sized(1 << 20, 64 << 20));
    let body = format!("a={}", "+".repeat(bytes - 2));
    let request = format!("POST /server/info HTTP/1.1\r\nContent-Length: {bytes}\r\n\r\n{body}");
    let send = || Wire::open(server.address).unwrap().exchange(request.as_bytes());
    scope(|scope| {
        for _ in 0..40 {
            // One that goes on sending long after its refusal is cut off.
            scope.spawn(|| match send() {
                Ok(reply) if reply.status() != 200 => assert_refusal(&reply, "large requests"),
                _ => {}
            });
        }
    });
    assert_eq!(send().unwrap().status(), 200);
}

#[test]
fn more_connections_than_the_limit() {
    let server = Process::start(&[]);
    let open = |_| {
        let mut wire = Wire::open(server.address).unwrap();
        assert_eq!(wire.get("/server/info").unwrap().status(), 200);
        wire
    };
    let mut wires: Vec<_> = (0..sized(300, 1500)).map(open).collect();
    let still_open = wires.iter_mut().filter_map(|wire| wire.get("/server/info").ok());
    assert_eq!(still_open.count(), sized(300, 1000));
}

#[test]
fn the_length_of_lists() {
    let (_server, mut caller) = with_cube(&[], 2, 256);
    let too_wide = format!("/cube/create?new_name=K&name_dimensions={}X", "X,".repeat(256));
    caller.refused(&too_wide, "at most 256 dimensions");
    caller.refused(&format!("/cell/values?paths={}", ":".repeat(125_000)), "125000 cells");
    let names = "a,".repeat(2_000_000);
    caller.refused(&format!("/element/create_bulk?name_elements={names}a"), "2000000 items");
    caller.refused(&format!("/cell/values?paths={}", ":".repeat(2_000_000)), "2000000 items");

    let count = sized(1000, 2_000_000);
    let names = join(count, ",", |nth| format!("n{nth}"));
    let (paths, values) = (join(count, ":", |nth| (nth + 3).to_string()), vec!["1"; count]);
    caller.run(&[
        &format!("/element/create_bulk?name_elements={names}&type=1"),
        "/cube/create?new_name=K&name_dimensions=X",
        &format!("/cell/replace_bulk?name_cube=K&paths={paths}&values={}", values.join(":")),
    ]);
    let rows = caller.rows(&format!("/cell/values?name_cube=K&paths={paths}"));
    assert!(rows == "1;1;1;\n".repeat(count));
}

#[test]
fn the_size_of_a_reply() {
    let (_server, mut caller) = with_cube(&[], 1, 1);
    caller.run(&[
        "/element/create?new_name=note&type=2",
        &format!("/cell/replace?name_path=note&value={}", "x".repeat(1 << 20)),
    ]);
    let many = vec!["2"; 10_000].join(":");
    caller.refused(&format!("/cell/values?paths={many}"), "at most 200 MiB");
    if sized(false, true) {
        caller.refused(&format!("/cell/area?area={many}"), "at most 200 MiB");
        let (_server, mut caller) = with_cube(&[], 100, 5);
        caller.refused("/cell/export?skip_empty=0&blocksize=4000000000", "5000000 cells");
    }
}

#[test]
fn the_cells_of_an_area_a_splash_a_copy_a_goal_seek_and_a_view() {
    let (_server, mut caller) = with_cube(&[], 368, 3);
    let first = |count| join(count, ":", |id| id.to_string());
    caller.run(&[&format!("/cell/area?area={},{},0", first(200), first(100))]);
    caller.refused(&format!("/cell/area?area={},{},0", first(200), first(101)), "20000 cells");
    caller.run(&[
        "/element/create_bulk?name_elements=more,p,q&types=1,4,4&name_children=:more:all",
        "/cell/replace?name_path=more,more,more&value=1",
    ]);
    caller.refused("/cell/copy?name_path=p,more,more&name_path_to=q,all,all", "10000000 cells");
    caller.refused("/cell/goalseek?path=1,1,1&value=1", "1000000 cells");
    let crossed = "view_subsets=x;X&view_axes=x;;;0;x;;;0;x;;;0";
    caller.refused(&format!("/view/calculate?{crossed}"), "1000000");
    if sized(false, true) {
        caller.run(&["/cell/replace?name_path=all,all,all&value=1&splash=3"]);
        assert_eq!(caller.number("name_path=all,all,all"), 368_f64.powi(3));
    }
    caller.run(&["/element/append?name_element=all&name_children=more"]);
    caller.refused("/cell/replace?name_path=all,all,all&value=1&splash=3", "50000000 cells");
}

#[test]
fn locks_and_locked_paths() {
    let (_server, mut caller) = with_cube(&[], 100, 256);
    let locked = join(99, ":", |id| vec![id.to_string(); 256].join(","));
    let top = ["all"; 256].join(",");
    caller.refused(&format!("/cell/replace?name_path={top}&locked_paths={locked}"), "20000 pieces");

    let (_server, mut caller) = with_cube(&[], 1001, 1);
    for id in 0..1000 {
        caller.run(&[&format!("/cube/lock?area={id}")]);
    }
    caller.refused("/cube/lock?area=1000", "at most 1000 locks");
}

#[test]
fn the_size_depth_and_work_of_rules() {
    let (_server, mut caller) = with_cube(&[], 1000, 4);
    let rule = |body: &str| format!("/rule/create?definition=[]=B:{body}");
    caller.refused(&rule(&"1".repeat(1 << 18)), "262144 bytes");
    caller.refused(&rule(&format!("{}1{}", "(".repeat(1001), ")".repeat(1001))), "less deeply");
    caller.run(&[&rule("LEN(REPT(\"x\",2000000))")]);
    assert!(caller.rows("/cell/value?path=0,0,0,0").starts_with("99;"));
    if sized(false, true) {
        caller.run(&["/rule/destroy?rule=0", &rule("LEN(CONCATENATE(!'X',\"x\"))")]);
        caller.refused("/cell/value?name_path=all,all,all,all", "too much work");
    }

    let (_server, mut caller) = with_cube(&[], 30_000, 1);
    caller.run(&[&rule("PALO.DATA(\"D\",\"C\",PALO.EPREV(\"D\",\"X\",!'X'))%2B1")]);
    let reply = caller.call("/cell/value?path=29999").unwrap();
    assert!(reply.body.contains("8003;"), "{}", reply.body);
}

#[test]
fn the_rights_that_one_call_may_look_up() {
    let (server, mut admin) = with_cube(&[], 5, 24);
    admin.run(&[
        "/cell/replace?name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=poweruser,e0&value=N",
        "/cell/replace?name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=poweruser,e1&value=R",
        &format!("/cell/replace?path={}&value=1", ["2"; 24].join(",")),
    ]);
    let mut user = server.caller();
    let sid = user.wire.login("poweruser", "poweruser").unwrap().unwrap();
    user.defaults = format!("{}&sid={sid}", user.defaults);
    let area = ["*"; 24].join(",");
    user.refused(&format!("/cube/clear?area={area}"), "1000000 ways");
}
