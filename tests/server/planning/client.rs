//! The typed client's planning calls. `PALO_TEST_URL` runs them on that server instead of on ours.

use palomino_client::{Client, CopyOptions, Cube, ObjectType, Sharing};
use palomino_testkit::TestServer;

/// Runs a test on a cube over Item (a, b, c; ab 3) and Year (0 to 2). Year 0 has 10, 30 and 60.
fn with_cube(name: &str, test: impl FnOnce(&Cube)) {
    let server = TestServer::start().unwrap();
    let url = std::env::var("PALO_TEST_URL").unwrap_or_else(|_| server.url());
    let client = Client::connect(&url, "admin", "admin").unwrap();
    let send = |path, form: &str| {
        let form = format!("sid={}&name_database={name}&{form}", client.session().unwrap());
        client.send(path, form.as_bytes()).unwrap().into_result().unwrap();
    };
    send("/database/create", &format!("new_name={name}"));
    for (dimension, elements) in [("Item", "a,b,c"), ("Year", "0,1,2")] {
        send("/dimension/create", &format!("new_name={dimension}"));
        send(
            "/element/create_bulk",
            &format!("name_dimension={dimension}&name_elements={elements}&type=1"),
        );
    }
    send("/element/create", "name_dimension=Item&new_name=ab&type=4&children=0,1");
    let database = client.database(name).unwrap();
    let cube = database.create_cube("Plan", &["Item", "Year"], ObjectType::Normal).unwrap();
    send("/cell/replace_bulk", "name_cube=Plan&paths=0,0:1,0:2,0&values=10:30:60");
    test(&cube);
    send("/database/destroy", "");
}

fn year(cube: &Cube, year: u32) -> Vec<f64> {
    let cells = cube.values(&[[0, year], [1, year], [2, year]]).unwrap();
    cells.iter().map(|cell| cell.number().unwrap_or(0.0)).collect()
}

#[test]
fn a_lock_undoes_steps_rolls_back_and_commits() {
    with_cube("planning_locks", |cube| {
        assert!(cube.lock(&vec![Some(vec![]), None]).is_err());
        let lock = cube.lock(&vec![Some(vec![3]), None]).unwrap();
        assert_eq!((&*lock.area, &*lock.user, lock.steps), ("3,*", "admin", 0));
        cube.set(&["a", "0"], 11.0).unwrap();
        cube.set(&["b", "0"], 31.0).unwrap();
        lock.undo(0).unwrap();
        assert_eq!(cube.locks().unwrap()[0].steps, 2);
        lock.undo(1).unwrap();
        assert_eq!(year(cube, 0), [11.0, 30.0, 60.0]);
        lock.rollback().unwrap();
        assert_eq!(year(cube, 0), [10.0, 30.0, 60.0]);

        let lock = cube.lock_exclusively().unwrap();
        cube.set(&["c", "0"], 61.0).unwrap();
        assert!(lock.undo(1).is_err());
        lock.commit().unwrap();
        assert_eq!((year(cube, 0)[2], cube.locks().unwrap().len()), (61.0, 0));
    });
}

#[test]
fn cells_are_copied_scaled_and_predicted() {
    with_cube("planning_copies", |cube| {
        let like = CopyOptions { like: Some(80.0), ..CopyOptions::default() };
        cube.copy(&[3, 0], &[3, 1], &like).unwrap();
        assert_eq!(year(cube, 1), [20.0, 60.0, 0.0]);
        cube.predict(&[vec![3], vec![0, 1]], &[3, 2], &CopyOptions::default()).unwrap();
        assert_eq!(year(cube, 2), [30.0, 90.0, 0.0]);
        let sparing = CopyOptions { locked: vec![vec![0, 2]], ..CopyOptions::default() };
        cube.copy(&[2, 0], &[3, 2], &sparing).unwrap();
        assert_eq!(year(cube, 2), [30.0, 30.0, 0.0]);
    });
}

#[test]
fn a_goal_seek_moves_the_siblings_that_it_may() {
    with_cube("planning_goals", |cube| {
        cube.goal_seek(&[0, 0], 15.0, &Sharing::Complete).unwrap();
        assert_eq!(year(cube, 0), [15.0, 25.0, 60.0]);
        cube.goal_seek(&[0, 0], 20.0, &Sharing::Relative(vec![None, None])).unwrap();
        assert_eq!(year(cube, 0), [20.0, 20.0, 60.0]);
        cube.goal_seek(&[0, 0], 1.0, &Sharing::Equal(vec![Some(vec![]), None])).unwrap();
        assert_eq!(year(cube, 0), [1.0, 20.0, 60.0]);
        assert!(cube.goal_seek(&[0, 0], f64::NAN, &Sharing::Complete).is_err());
    });
}
