//! Private servers, the model builder, and the client of the control API.

use palomino_client::{Cell, Client, ErrorCode};
use palomino_testkit::control::{Fault, Remote};
use palomino_testkit::{Config, Model, TestServer};

fn model(value: f64) -> Model {
    Model::new("D").dimension("X").total("all", ["a", "b"]).cube("C", ["X"]).cell(["all"], value)
}

fn first_cell(server: &TestServer) -> Cell {
    server.client().unwrap().database("D").unwrap().cube("C").unwrap().get(&["a"]).unwrap()
}

#[test]
fn two_hundred_servers_keep_their_own_data() {
    let start = |nth: u32| (nth, model(f64::from(2 * nth)).start().unwrap());
    let servers: Vec<_> = std::thread::scope(|scope| {
        let threads = [1, 51, 101, 151]
            .map(|first| scope.spawn(move || (first..first + 50).map(start).collect::<Vec<_>>()));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    for (nth, server) in &servers {
        assert_eq!(first_cell(server), Cell::Number(f64::from(*nth)));
    }
}

#[test]
fn async_code_starts_and_drops_a_server() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let cell = runtime.block_on(async { first_cell(&model(4.0).start().unwrap()) });
    assert_eq!(cell, Cell::Number(2.0));
}

#[test]
fn a_faulty_model_names_its_step_and_leaves_nothing() {
    let server = TestServer::start().unwrap();
    let client = server.client().unwrap();
    let error = model(1.0).cell(["c"], 1.0).create(&client).unwrap_err();
    assert!(error.to_string().contains("Cell([\"c\"]"), "{error}");
    assert!(client.find_database("D").unwrap().is_none());
    assert!(Model::new("D").leaves(["a"]).create(&client).is_err());

    model(2.0).create(&client).unwrap();
    assert_eq!(model(6.0).create(&client).unwrap_err().code(), Some(ErrorCode::DatabaseNameInUse));
    assert_eq!(first_cell(&server), Cell::Number(1.0));
}

#[test]
fn the_remote_control_works_while_every_call_fails() {
    let server = model(2.0).start().unwrap();
    let connect = |user| Remote::connect(Client::builder(&server.url()), user, user);
    assert!(connect("editor").is_err());
    let control = connect("admin").unwrap();
    control.inject(&Fault::on("*").times(0).error(ErrorCode::Internal)).unwrap();
    assert!(server.client().is_err());
    server.control().expire_sessions();
    assert_eq!(control.faults().unwrap()[0].struck, 1);
    assert_eq!(control.log(0, 10).unwrap().entries.len(), 1);
    control.reset().unwrap();
    assert_eq!(first_cell(&server), Cell::Number(1.0));
}

#[test]
fn stored_work_is_discarded_only_if_that_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    for allow_reset in [false, true] {
        let config =
            Config { data_dir: Some(folder.path().into()), allow_reset, ..Config::default() };
        let server = model(2.0).start_with(config).unwrap();
        server.control().snapshot("s").unwrap();
        assert_eq!(server.control().restore("s").is_ok(), allow_reset);
        assert_eq!(server.control().reset().is_ok(), allow_reset);
        assert_eq!(first_cell(&server), Cell::Number(1.0));
    }
}
