//! Moodle's worksheet in other languages than English.

use super::*;

fn fill(project: &Project, export: impl AsRef<[u8]>) -> Run {
    grade(project.file("export.csv", export), &["--roster", "export.csv"])
}

#[test]
fn the_grade_and_its_maximum_are_found_without_their_titles() {
    for (folder, export, column) in [
        (
            "Ana Roble",
            "Id,Nombre,Estado,Nota,Máx,Cambio\nParticipante71,Ana Roble,Enviado,,\"15,00\",Sí\n",
            3,
        ),
        (
            "Teilnehmerin",
            "ID;Status;Bewertung;Best;Änderbar\nTeilnehmer/in71;Abgegeben;;15,00;Ja\n",
            2,
        ),
        (
            "s1 山田 花子",
            "ID,氏名,番号,状態,評点,最大,変更\n参加者71,山田 花子,2026,提出済み,\"1,00\",\"15,00\",Yes\n",
            4,
        ),
    ] {
        let project = doubling(2);
        project.file(format!("class/{folder}_71_assignsubmission_file/hw.sh"), SQUARES);
        fill(&project, export).exits(0).says("scaled to its 15 points");
        let roster = project.read("grades/roster.csv").replace("7,5", "7.5").replace(';', ",");
        assert_eq!(
            roster.lines().nth(1).unwrap().split(',').nth(column).unwrap().trim_matches('"'),
            "7.5"
        );
    }
}

const FRENCH: &str = "\
Identifiant,Nom complet,Courriel,Statut,Note,Note maximale,Modifiable,Modifié
Participant1,Zoé Chêne,zc@example.org,Remis - En retard,,20.00,Oui,-
Participant2,Léo Orme,lo@example.org,Remis,,20.00,Non,-
Participant3,Max Pin,mp@example.org,Pas de travail remis,,20.00,Oui,-
";

#[test]
fn locked_and_missing_rows_are_told_from_absent_ones() {
    let project = doubling(2);
    project.file("class/Zoe\u{301} Che\u{302}ne_1_assignsubmission_file/hw.sh", RIGHT);
    fill(&project, FRENCH).exits(2).says("missing   Léo Orme\n").says("absent    Max Pin\n");
    project.file("class/Married Name_2_assignsubmission_file/hw.sh", SQUARES);
    fill(&project, FRENCH).exits(2).says("Léo Orme (locked in Moodle)").never_says("missing");
    let from_excel = FRENCH.replace("Non", "Oui");
    fill(&project, encoding_rs::WINDOWS_1252.encode(&from_excel).0).exits(0);
    assert_eq!(filled(&project, 4), ["Note", "20", "10", ""]);
    assert_eq!(filled(&project, 1)[1], "Zoé Chêne");
}

#[test]
fn a_row_that_a_person_added_is_nobody_and_hides_no_maximum() {
    let project = doubling(2);
    project.file("class/Renamed_1_assignsubmission_file/hw.sh", SQUARES);
    let export = FRENCH.replace(",Remis,", ",Brouillon,") + "Total,,,,0,60,,\n";
    fill(&project, export).exits(0).says("absent    Léo Orme; Max Pin\n");
    assert_eq!(filled(&project, 4), ["Note", "10", "", "", "0"]);
}

#[test]
fn plain_files_may_be_named_by_identifier_number_or_address() {
    let project = doubling(2);
    project
        .file("class/Participant1.sh", RIGHT)
        .file("class/2.sh", SQUARES)
        .file("class/mp.sh", RIGHT);
    fill(&project, FRENCH.replace("Non", "Oui")).exits(0);
    assert_eq!(filled(&project, 4), ["Note", "20", "10", "20"]);
}

#[test]
fn teams_are_found_by_name_and_never_by_a_participants_number() {
    let export = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar\n\
                  Teilnehmer/in1,A Eins,Abgegeben,R&D_1/2,,10.00,Ja\n\
                  Teilnehmer/in2,B Zwei,Abgegeben,Blau,,10.00,Ja\n\
                  Teilnehmer/in3,C Drei,Abgegeben,R&D_1/2,,10.00,Ja\n";
    let project = doubling(2);
    project.file("class/Blau_1_assignsubmission_file/hw.sh", RIGHT);
    project.file("class/Ramp;D 12_2_assignsubmission_file/hw.sh", SQUARES);
    fill(&project, export).exits(0);
    assert_eq!(filled(&project, 4), ["Bewertung", "5", "10", "5"]);
    fill(&project, export.replace("Blau", "Rot").replace("R&D", "X"))
        .exits(2)
        .says("unmatched 1; 2");
    assert_eq!(filled(&project, 4), ["Bewertung", "", "", ""]);
}

#[test]
fn a_scale_takes_no_points() {
    let project = doubling(1);
    project.file("class/1.sh", RIGHT);
    let export =
        "ID,Status,Bewertung,Skala,Änderbar\nTeilnehmer/in1,Abgegeben,,\"gut\nschlecht\",Ja\n";
    fill(&project, export).exits(2).says("graded on a scale");
}
