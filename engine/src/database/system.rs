//! What the databases `System` and `Config` hold on a new server.

use palomino_protocol::ObjectType::{Normal, System, Virtual};
use palomino_protocol::{CubeId, DimensionId, ElementId, Result, Status};

use super::builtin::{self, FROZEN, OPEN, TEXT, add_dimension, add_elements, set_text};
use crate::Database;
use crate::dimension::Policy;
use crate::rights::password;

pub const USERS: DimensionId = 0;
pub const GROUPS: DimensionId = 2;
pub const RIGHT_OBJECTS: DimensionId = 4;
pub const DATABASES: DimensionId = 5;

pub const USER_PROPERTIES: CubeId = 0;
pub const USER_GROUP: CubeId = 1;
pub const ROLE_RIGHTS: CubeId = 2;
pub const GROUP_ROLE: CubeId = 3;
pub const ROLE_PROPERTIES: CubeId = 4;
pub const GROUP_PROPERTIES: CubeId = 5;
pub const DATABASE_RIGHTS: CubeId = 6;

/// The id of the user, the group and the role named `admin`.
pub const ADMIN: ElementId = 0;

/// The ids of two properties of users.
pub const PASSWORD: ElementId = 0;
pub const INACTIVE: ElementId = 1;

pub const RIGHT_OBJECT_COUNT: usize = 28;

/// Each of these names a user, that user's group and that group's role.
const ACCOUNTS: &str = "admin,poweruser,editor,viewer";

const OBJECTS: &str = "user,password,group,database,cube,dimension,dimension element,\
    cell data,rights,system operations,event processor,sub-set view,user info,rule,ste_reports,\
    ste_files,ste_palo,ste_users,ste_etl,ste_conns,drillthrough,ste_scheduler,ste_logs,\
    ste_licenses,ste_mobile,ste_analyzer,ste_sessions,ste_settings";

/// For each role, its right to each of the objects above.
const RIGHTS: [&str; 4] = [
    "DDDDDDDSDDDDDDDDDDDDDDDDDDDD",
    "RNRRDDDSRWNDDDDDDNDNDNNNNNNN",
    "NNNRRRRWNNNWWWRWDNNNNNNNNNNN",
    "NNNRRRRRNNNRRRRRNNNNDNNNNNNN",
];

const SESSION_PROPERTIES: &str = "User,+Jobs,Login Time,Expiration Time,+Time,Active Jobs,License,\
    Address,Command,Description,MachineId,+CurrentSession";

const LICENSE_PROPERTIES: &str = "Code,Customer,Features,+Concurrent Seats,+Named Seats,Sessions,\
    +GPU Cards,+Free Concurrent,+Free Named,Activation Time,Expiration Time";

pub fn fill_system(database: &mut Database) -> Result<()> {
    let keeping = |protected| Policy { protected, ..TEXT };
    for (name, kind, policy, elements) in [
        ("#_USER_", System, keeping(2), "admin,_internal_suite,poweruser,editor,viewer"),
        (
            "#_USER_PROPERTIES_",
            System,
            Policy { protected: 4, ..OPEN },
            "password,inactive,email,licenses",
        ),
        ("#_GROUP_", System, keeping(1), ACCOUNTS),
        ("#_ROLE_", System, keeping(1), ACCOUNTS),
        ("#_RIGHT_OBJECT_", System, OPEN, OBJECTS),
        ("#_DATABASE_", System, FROZEN, ""),
        ("#_LINE_", Virtual, FROZEN, ""),
        ("#_LICENSE_", Virtual, FROZEN, ""),
        ("#_SESSION_", Virtual, FROZEN, ""),
        ("#_JOB_", Virtual, FROZEN, ""),
        ("#_SESSION_PROPERTIES_", System, FROZEN, SESSION_PROPERTIES),
        ("#_JOB_PROPERTIES_", System, FROZEN, "Name,+Duration,Parameters,+Progress,Command"),
        ("#_LICENSE_PROPERTIES_", System, FROZEN, LICENSE_PROPERTIES),
        ("#_CUBE_PROPERTIES_", System, OPEN, ""),
        ("#_MESSAGE_", System, FROZEN, "Date,Time,Level,Message"),
        ("#_GROUP_PROPERTIES_", System, Policy { protected: 1, ..OPEN }, "inactive"),
        ("#_ROLE_PROPERTIES_", System, Policy { protected: 1, ..OPEN }, "inactive"),
    ] {
        add_dimension(database, name, kind, policy, elements)?;
    }
    for (name, dimensions, status) in [
        ("#_USER_USER_PROPERTIES", &[0, 1][..], Status::Changed),
        ("#_USER_GROUP", &[0, 2], Status::Changed),
        ("#_ROLE_RIGHT_OBJECT", &[3, 4], Status::Changed),
        ("#_GROUP_ROLE", &[2, 3], Status::Changed),
        ("#_ROLE_ROLE_PROPERTIES", &[3, 16], Status::Saved),
        ("#_GROUP_GROUP_PROPERTIES", &[2, 15], Status::Saved),
        ("#_GROUP_DATABASE_DATA", &[2, 5], Status::Saved),
        ("#_SERVER_LOG_", &[6, 14], Status::Changed),
        ("#_SESSIONS_", &[8, 10], Status::Changed),
        ("#_JOBS_", &[8, 9, 11], Status::Changed),
        ("#_LICENSES_", &[7, 12], Status::Changed),
    ] {
        let id = database.add_cube(name, System, dimensions)?;
        database.cubes.get_mut(id)?.status = status;
    }
    add_accounts(database)
}

fn add_accounts(database: &mut Database) -> Result<()> {
    for (group, ((name, password), rights)) in (0..).zip(password::DEFAULTS.into_iter().zip(RIGHTS))
    {
        let user = database.dimension(USERS)?.element_id(name)?;
        set_text(database, USER_PROPERTIES, &[user, PASSWORD], password)?;
        set_text(database, USER_GROUP, &[user, group], "1")?;
        set_text(database, GROUP_ROLE, &[group, group], "1")?;
        for (object, right) in (0..).zip(rights.chars()) {
            set_text(database, ROLE_RIGHTS, &[group, object], &right.to_string())?;
        }
    }
    // `_internal_suite` is inactive, and has no password.
    set_text(database, USER_PROPERTIES, &[1, PASSWORD], password::UNUSABLE)?;
    set_text(database, USER_PROPERTIES, &[1, INACTIVE], "1")?;
    set_text(database, USER_GROUP, &[1, 0], "1")
}

const SETTINGS: &str = "def_storage_path,tasks_seq,tasks_inactive,scheduler_smtp_host,\
    scheduler_smtp_port,scheduler_smtp_user,scheduler_smtp_password,scheduler_smtp_auth,\
    scheduler_smtp_starttls_enable,etls_seq";

/// The attributes `type`, `categ` and `show` of each of those settings.
const SETTING_ATTRIBUTES: [(ElementId, &str); 3] = [
    (1, "string,,,string,int,string,password,bool,bool,int"),
    (3, "files,,,scheduler,scheduler,scheduler,scheduler,scheduler,scheduler,etl"),
    (4, "1,,,1,1,1,1,1,1"),
];

/// Adds the structure of `Config` to a new database. The settings of Jedox's other products stay empty.
pub fn fill_config(database: &mut Database) -> Result<()> {
    for (name, elements, attributes) in [
        (
            "connections",
            "",
            "type,description,host,+port,username,password,+active,+useLoginCred,dsn",
        ),
        ("config", SETTINGS, "value,type,desc,categ,+show"),
        ("taskprops", "name,type,desc,trig_type,trig,def,inactive", ""),
        ("notiftypes", "default", ""),
        ("tasks", "", ""),
        ("varsets", "", "value"),
        ("etls", "", ""),
        ("etlprops", "name,definition,chagedby,changeddata", ""),
    ] {
        database.create_dimension(name, Normal)?;
        let id = database.dimension_named(name)?.id();
        add_elements(database, id, elements)?;
        add_elements(database, id + 1, attributes)?;
    }
    let cube = database.cube_named("#_config")?.id();
    for (attribute, texts) in SETTING_ATTRIBUTES {
        let mut texts = (0..).zip(texts.split(','));
        texts.try_for_each(|(id, text)| set_text(database, cube, &[attribute, id], text))?;
    }
    let cubes = [
        database.add_cube("etls", Normal, &[25, 27])?,
        database.add_cube("tasks", Normal, &[21, 17])?,
        database.add_cube("tasks_notif", Normal, &[21, 19, builtin::USERS])?,
        database.add_cube("tasks_private", Normal, &[21, 17, builtin::USERS])?,
    ];
    database.status = Status::Changed;
    cubes.into_iter().try_for_each(|id| database.add_cube_companions(id))
}
