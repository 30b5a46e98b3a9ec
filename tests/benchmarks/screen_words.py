"""What the benchmark of printed names draws. The reader was tuned on one set, and is reported on the other."""

# ruff: noqa: RUF001

from typing import NamedTuple


class Words(NamedTuple):
    names: list[str]
    roles: list[str]
    others: list[str]
    """Short text that is no name, to be drawn just as a name is."""
    headlines: list[str]
    stories: list[str]
    """Lines under a name that make it a headline, a credit or a voice, so that it is not the face's."""


def _words(*lists):
    return Words(*([each.strip() for each in text.replace("\n", ";").split(";") if each.strip()] for text in lists))


TUNING = _words(
    """
    Sarah Mitchell; James O'Connor; José Álvarez; Zoë Müller; François Lefèvre; Łukasz Wójcik; Søren Kjærgaard
    Ngozi Adeyemi; Priya Raghunathan; Wang Xiaoming; Kim Min-jun; Ahmed al-Rashid; Jan van der Berg; Siobhán McGrath
    Will Turner; Grace Hill; Mark Price; Anne-Marie Dubois; Thandiwe Dlamini; Björn Åkesson; Ayşe Yılmaz
    João Gonçalves; Dmitri Volkov; Haruki Nakamura; Tomáš Dvořák; Ian Illingworth; Mary J. Cole; Oluwaseun Babatunde
    Inés Muñoz; Kwabena Owusu-Ansah; Maria de la Cruz; Eleni Papadaki; Rahul Iyer; Tariq Haddad; Leilani Kahananui
    Ben Stone; Gudrun Eiriksdottir; Szilárd Kővári; Chloé Girard; Tom Baker; Mihai Popescu; Aroha Ngata; Dawit Tesfaye
    Lucy Chen; Emily Harrington; Patrick O'Neill; María Fernández; Jürgen Köhler; Hélène Bérard; Małgorzata Zając
    Åse Lindstrøm; Chinedu Okonkwo; Lakshmi Venkataraman; Zhang Yifan; Park Ji-woo; Fatima el-Sayed; Pieter de Vries
    Niamh McAllister; Bill Young; Rose Walker; Frank Bell; Jean-Luc Moreau; Sipho Khumalo; Päivi Hämäläinen
    Mehmet Öztürk; Conceição Araújo; Oksana Shevchuk; Yuki Matsumoto; Jiří Novotný; Ingrid Ilves; Robert F. Hayes
    Folasade Ogunleye; Andrés Ibáñez; Abena Boateng-Mensah; Luca Di Stefano; Nikos Stavropoulos; Anjali Deshpande
    Yasmin Khoury; Sione Tuipulotu; Amy Wood; Ragnar Sigurðsson; Zsófia Németh; Noémie Rousseau; Jack Cook
    Ioana Stănescu; Wiremu Parata; Selam Gebremariam; Daniel Cohen; Rachel Goldberg; Marcus Thompson; Aisha Rahman
    Carlos Mendoza; Tran Van Minh; Bilal Chaudhry; Katarina Jovanović; Wanjiru Kamau; Hamid Rezaei; Dewi Kusuma
    Megan Fox-Taylor; Olivia Bennett; Gintaras Žukauskas; Hannah Whitfield; Sean O'Sullivan; Lucía Gutiérrez
    Günther Schröder; Amélie Prévost; Paweł Dąbrowski; Mette Sørensen; Emeka Nwachukwu; Deepa Krishnamurthy; Liu Haoran
    Lee Seo-yeon; Omar al-Masri; Sanne van Dijk; Aoife McKenna; Pat Green; Dawn Fisher; Guy Marshall
    Marie-Claire Fontaine; Nomvula Zulu; Jyrki Väisänen; Zeynep Çelik; Sebastião Magalhães; Taras Bondarenko
    Kenji Fujimoto; Lukáš Procházka; Ilse Immonen; Thomas R. Wheeler; Temitope Akinola; Raúl Castañeda
    Efua Asante-Darko; Paolo De Luca; Dimitra Karagianni; Vikram Chatterjee; Layla Mansour; Tevita Fifita
    Kate Bush-Hall; Einar Jónsson; Gábor Szűcs; Benoît Carrière; Sam Hunter; Andrei Mureșan; Hemi Tamihana
    Meron Alemayehu; David Rosen; Laura Friedman; Terrence Jackson; Nadia Hussain; Gabriela Ortiz; Pham Quoc Bao
    Imran Siddiqui; Milica Petrović; Achieng Odhiambo; Shirin Ahmadi; Budi Santoso; Chris Lloyd-Jones; Sophie Palmer
    Rūta Kazlauskienė
    """,
    """
    Political Correspondent; Economist; Mayor of Leeds; University of Oslo; Local resident; Head Coach; Greenpeace
    Professor of Law; Chief Executive, Northwind; Labour MP; Journaliste; in Nairobi; Nurse; Johns Hopkins University
    Senior Reporter; Virologist; Governor of Ohio; King's College London; Shop owner; Team Captain
    Amnesty International; Director of Research; Founder, Brightside; Green Party; Bürgermeisterin; in Manila; Farmer
    Morgan Stanley
    """,
    """
    Breaking News; Winter Storm; New York; Los Angeles; Santa Monica; White House; Downing Street; Morning Briefing
    Red Cross; United Nations; Live; World Cup; Buenos Aires; Market Watch; Victoria Station; Sierra Leone; Hong Kong
    Real Madrid; Goldman Sachs; Hurricane Milton; Jordan Floods; Taylor Swift Tour; Trump Wins; Just Do It; Top Story
    The Daily Show; Good Morning Britain; Madison Square Garden; Paris, France; Austin, Texas; Sky Sports; Al Jazeera
    Édition Spéciale; Última Hora; Heute Journal; São Paulo; Earlier Today; File Footage; Black Friday; Crystal Palace
    Notre Dame; Tel Aviv; Silicon Valley; Wall Street; Grand Prix; Royal Mail; Summer Sale; Charlotte Weather
    Kyiv Live; Developing Story; Heat Wave; New Delhi; Las Vegas; San Diego; Capitol Hill; Oxford Circus
    Evening Report; World Bank; European Union; Exclusive; Champions League; Kuala Lumpur; Money Matters
    Trafalgar Square; Costa Rica; Abu Dhabi; Manchester United; Wells Fargo; Storm Eunice; Georgia Votes
    Elon Musk Trial; Biden Resigns; Think Different; Coming Up; The Late Review; Meet The Press; Lincoln Memorial
    Sydney, Australia; Denver, Colorado; Fox Business; Deutsche Welle; En Direct; Noticias Hoy; Aktuelle Stunde
    Rio de Janeiro; Last Night; Amateur Video; Boxing Day; Aston Villa; Mont Blanc; Addis Ababa; Death Valley
    Fleet Street; Super Bowl; British Airways; Spring Budget; Florence Traffic; Gaza Crisis; Election Night
    Pearl Harbor; Sri Lanka; Climate Summit; Virginia Tech; Nelson Bay
    """,
    """
    Storm closes schools across the north; Angela Merkel meets union leaders; Prices Rise For Third Month
    Police name suspect as John Carter; Markets rally after rate cut; David Cameron Returns To Cabinet
    Rail strike enters its second week; Emmanuel Macron calls early election; Wildfires Force Thousands To Flee
    Tributes paid to actor Peter Lawson; Inflation falls to two-year low; Serena Williams Announces Retirement
    """,
    """
    PRIME MINISTER UNDER PRESSURE; resigns as prime minister; Faces new charges in Georgia; Murder trial, day 3
    1926 - 2022; On the phone
    """,
)

REPORTED = _words(
    """
    Charlotte Ainsworth; Liam O'Donnell; Sofía Domínguez; Jörg Brückner; Céline Mercier; Michał Kamiński
    Bjørn Halvorsen; Ifeoma Obiora; Kavya Subramanian; Huang Jiayi; Choi Dong-hyun; Khalid al-Harbi; Femke de Jong
    Ciarán McBride; Ray Black; April Mason; Don Carpenter; Pierre-Yves Lambert; Lindiwe Mokoena; Sirpa Mäkelä
    Hülya Şahin; Inês Simões; Iryna Melnyk; Ayumi Hasegawa; Petra Černá; Idris Ismail; William H. Foster
    Babajide Adebayo; Jesús Beltrán; Kojo Appiah-Kubi; Chiara Del Monte; Yannis Christodoulou; Sunita Bhattacharya
    Rania Saleh; Malia Taufa; Jill Page-Evans; Helga Björnsdóttir; László Takács; Gaëlle Lemaître; Joe Bishop
    Elena Dumitrescu; Tane Rangi; Yonas Bekele; Joshua Levin; Rebecca Stein; Darnell Robinson; Samira Karim
    Diego Vargas; Hoang Thu Trang; Usman Qureshi; Luka Marković; Wambui Njoroge; Parisa Hosseini; Siti Rahayu
    Helen Price-Morgan; George Atkinson; Jānis Bērziņš
    """,
    """
    Health Editor; Historian; Senator for Maine; Trinity College Dublin; Taxi driver; Goalkeeper; Oxfam; Head of Policy
    Co-founder, Lumen; Liberal Democrats; Porte-parole; in Jakarta; Teacher; Ernst & Young
    """,
    """
    Special Report; Flash Floods; New Orleans; Los Alamos; San Antonio; Tiananmen Square; Piccadilly Circus
    Weekend Edition; Federal Reserve; African Union; Replay; Premier League; Phnom Penh; Business Daily; Times Square
    El Salvador; Kuwait City; Bayern Munich; Credit Suisse; Storm Darragh; Virginia Decides; Donald Trump Rally
    Macron Speaks; Taste The Feeling; Up Next; The Big Question; Face The Nation; Washington Monument; Lagos, Nigeria
    Phoenix, Arizona; Bloomberg Television; Radio France; Dernière Minute; En Vivo; Das Wetter; Belo Horizonte
    This Morning; Archive Pictures; Labor Day; Inter Milan; Mount Etna; Dar es Salaam; Grand Canyon; Abbey Road
    Ryder Cup; Virgin Atlantic; Autumn Statement; Sydney Fires; Sudan Conflict; Decision Day; Niagara Falls
    Ivory Coast; Peace Talks; Georgia State; Byron Bay
    """,
    """
    Nurses vote on new pay offer; Justin Trudeau faces confidence vote; Heavy Rain Brings Travel Chaos
    Court clears former banker Alan Reed; Oil prices climb for a fourth day; Lewis Hamilton Signs New Deal
    """,
    """
    Quits after expenses row; SENATOR DENIES FRAUD; 1941 - 2019; Found guilty of bribery; Coach sacked after defeat
    Still missing after a week; Speaking by phone; Wins second term; Governor scraps tax plan; Au téléphone
    Minister to visit China; Kanzlerin verteidigt Haushalt
    """,
)

SCRIPTS = {
    script: names.split("; ")
    for script, names in {
        "Vietnamese": "Nguyễn Văn Hùng; Trần Thị Mai; Phạm Minh Tuấn; Lê Hồng Nhung; Võ Đức Thắng",
        "Greek": "Νίκος Παπαδόπουλος; Ελένη Γεωργίου; Κώστας Δημητρίου; Μαρία Οικονόμου; Γιώργος Βασιλείου",
        "Chinese": "王伟; 李秀英; 张建国; 陳美玲; 刘晓明",
        "Japanese": "田中太郎; 佐藤さくら; 鈴木一郎; 高橋ユキ; 渡辺直美",
        "Korean": "김민준; 이서연; 박지훈; 최수아; 정도윤",
        "Cyrillic": "Иван Петров; Ольга Смирнова; Дмитрий Козлов; Юлія Шевченко; Георги Димитров",
        "Arabic": "محمد حسن; فاطمة علي; أحمد خالد; ليلى يوسف; عمر سعيد",
        "Hebrew": "דוד כהן; שרה לוי; יוסי מזרחי; נועה פרץ; אבי ביטון",
    }.items()
}
