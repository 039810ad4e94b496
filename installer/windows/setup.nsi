; Setup for one user, who need not be an administrator. installer/windows/make-setup compiles it, and defines
; VERSION, TREE (the files), REMOVALS (the lines that delete them), ICON, PATH_ENTRY, OUTPUT and QUICK.

Target amd64-unicode
!ifdef QUICK
    SetCompressor zlib
!else
    ; The programs and the library hold the same kernels, which a large dictionary then stores once.
    SetCompressor /SOLID lzma
    SetCompressorDictSize 64
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Nonius"
!define CLASSES "Software\Classes"
!define FILE_TYPE "Nonius.Scan"
!define STUDIO "$INSTDIR\bin\nonius-studio.exe"
!define MANUAL "$INSTDIR\doc\manual\index.html"

; NSIS itself exits with 1 when the user cancels.
!define EXIT_FAILED 2
!define EXIT_IN_USE 3

; As path_entry_win32.c returns them.
!define PATH_FAILED 0
!define PATH_CHANGED 1

Name "Nonius"
Caption "Nonius ${VERSION} Setup"
BrandingText "Nonius ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Nonius"
InstallDirRegKey HKCU "${KEY}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS Win10
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Nonius"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileDescription "Nonius Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey CompanyName "The Nonius authors"
VIAddVersionKey LegalCopyright "Copyright (c) The Nonius authors. MIT licence."

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_COMPONENTSPAGE_TEXT_TOP "Nonius is installed for you alone, under the MIT licence. \
    An earlier version is replaced; your projects and settings are kept."
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}/Contrib/Graphics/Wizard/nsis3-metro.bmp"
!define MUI_FINISHPAGE_RUN "${STUDIO}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Nonius Studio"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Nonius will be removed. Your projects and settings are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail status text
    MessageBox MB_OK|MB_ICONSTOP "${text}" /SD IDOK
    SetErrorLevel ${status}
    Abort "${text}"
!macroend

; Windows lets nobody write to a program that is running. Sets $R0 to its name if so.
!macro CheckUse folder name
    ${If} ${FileExists} "${folder}\bin\${name}"
        ClearErrors
        FileOpen $R1 "${folder}\bin\${name}" a
        ${If} ${Errors}
            StrCpy $R0 "${name}"
        ${Else}
            FileClose $R1
        ${EndIf}
    ${EndIf}
!macroend

; Never ends a program itself: Studio may hold unsaved work.
!macro WaitUntilUnused folder
    ${Do}
        StrCpy $R0 ""
        !insertmacro CheckUse "${folder}" nonius.dll
        !insertmacro CheckUse "${folder}" nonius.exe
        !insertmacro CheckUse "${folder}" nonius-studio.exe
        ${If} $R0 == ""
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "$R0 in ${folder} is in use. Save your work, close the program, and retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel ${EXIT_IN_USE}
            Abort "$R0 is in use. Nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

; Leaves the outcome in $0.
!macro EditPath function
    InitPluginsDir
    File "/oname=$PLUGINSDIR\path_entry.dll" "${PATH_ENTRY}"
    StrCpy $1 "$PLUGINSDIR\path_entry.dll"
    StrCpy $2 "$INSTDIR\bin"
    StrCpy $0 ${PATH_FAILED}
    ; By address, since a call by name could not tell a bracket in the folder's name from its own.
    System::Call 'kernel32::LoadLibraryW(w r1) p .r3'
    System::Call 'kernel32::GetProcAddress(p r3, m "${function}") p .r4'
    ${If} $4 P<> 0
        System::Call '::$4(w r2) i .r0'
    ${EndIf}
    System::Call 'kernel32::FreeLibrary(p r3)'
!macroend

!macro ForEachExtension action
    !insertmacro ${action} .ply
    !insertmacro ${action} .pcd
    !insertmacro ${action} .xyz
    !insertmacro ${action} .stl
    !insertmacro ${action} .obj
    !insertmacro ${action} .bt
!macroend

; Studio joins "Open with". Which program is the default stays the user's choice.
!macro Associate extension
    WriteRegStr HKCU "${CLASSES}\${extension}\OpenWithProgids" "${FILE_TYPE}" ""
!macroend

; The keys go only if no other program has anything in them.
!macro Dissociate extension
    DeleteRegValue HKCU "${CLASSES}\${extension}\OpenWithProgids" "${FILE_TYPE}"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${extension}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\${extension}"
!macroend

!macro AnnounceAssociations
    System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)' ; SHCNE_ASSOCCHANGED
!macroend

; Its own uninstaller knows its files. With _?= it runs in place, so that it can be waited for.
Function RemoveEarlierVersion
    ReadRegStr $R2 HKCU "${KEY}" InstallLocation
    ${If} $R2 != ""
    ${AndIf} ${FileExists} "$R2\uninstall.exe"
        !insertmacro WaitUntilUnused $R2
        ClearErrors
        ExecWait '"$R2\uninstall.exe" /S _?=$R2' $0
        ${If} ${Errors}
        ${OrIf} $0 != 0
            !insertmacro Fail ${EXIT_FAILED} "The earlier version in $R2 could not be removed."
        ${EndIf}
        Delete "$R2\uninstall.exe"
        RMDir $R2
    ${EndIf}
FunctionEnd

Function CheckFolder
    CreateDirectory $INSTDIR
    ClearErrors
    GetTempFileName $0 $INSTDIR
    ${If} ${Errors}
        !insertmacro Fail ${EXIT_FAILED} "You may not write to $INSTDIR. Choose a folder of your own."
    ${EndIf}
    Delete $0
FunctionEnd

Section "Studio, command line, C library and manual"
    SectionIn RO
    Call CheckFolder
    !insertmacro WaitUntilUnused $INSTDIR
    Call RemoveEarlierVersion

    ; First, so that an installation that breaks off can be removed too.
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${KEY}" DisplayName "Nonius"
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "${STUDIO}"
    WriteRegStr HKCU "${KEY}" Publisher "The Nonius authors"
    WriteRegStr HKCU "${KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${KEY}" NoModify 1
    WriteRegDWORD HKCU "${KEY}" NoRepair 1
    WriteRegStr HKCU "${KEY}" ChosePath no
    WriteRegStr HKCU "${KEY}" ChoseAssociations no
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${KEY}" EstimatedSize $0

    File /r "${TREE}/*"

    ; Studio starts, and its file dialogs open, among the user's documents.
    SetOutPath $DOCUMENTS
    CreateDirectory "$SMPROGRAMS\Nonius"
    CreateShortcut "$SMPROGRAMS\Nonius\Nonius Studio.lnk" "${STUDIO}"
    CreateShortcut "$SMPROGRAMS\Nonius\Nonius Manual.lnk" "${MANUAL}"
SectionEnd

Section "Offer Studio for PLY, PCD, XYZ, STL, OBJ and BT files" ASSOCIATIONS_SECTION
    WriteRegStr HKCU "${KEY}" ChoseAssociations yes
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "3D scan"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${STUDIO},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${STUDIO}" -- "%1"'
    !insertmacro ForEachExtension Associate
    !insertmacro AnnounceAssociations
SectionEnd

Section /o "Add the command nonius to the PATH" PATH_SECTION
    WriteRegStr HKCU "${KEY}" ChosePath yes
    !insertmacro EditPath path_entry_add
    ${If} $0 == ${PATH_CHANGED}
        WriteRegStr HKCU "${KEY}" AddedToPath yes
    ${ElseIf} $0 == ${PATH_FAILED}
        MessageBox MB_OK|MB_ICONEXCLAMATION "Nonius is installed, but $INSTDIR\bin could not be added to the PATH." \
            /SD IDOK
    ${EndIf}
SectionEnd

; The command line wins over the choice made last time.
!macro Preselect section option remembered
    ${GetParameters} $1
    ClearErrors
    ${GetOptions} $1 "${option}=" $0
    ${If} ${Errors}
        ReadRegStr $0 HKCU "${KEY}" ${remembered}
    ${EndIf}
    ${If} $0 == yes
        !insertmacro SelectSection ${section}
    ${ElseIf} $0 == no
        !insertmacro UnselectSection ${section}
    ${ElseIf} $0 != ""
        !insertmacro Fail ${EXIT_FAILED} "${option} takes yes or no, not $0."
    ${EndIf}
!macroend

Function .onInit
    !insertmacro Preselect ${PATH_SECTION} /PATH ChosePath
    !insertmacro Preselect ${ASSOCIATIONS_SECTION} /ASSOCIATE ChoseAssociations
FunctionEnd

; Names each file, and removes a folder only once it is empty.
Section Uninstall
    !insertmacro WaitUntilUnused $INSTDIR
    ReadRegStr $0 HKCU "${KEY}" AddedToPath
    ${If} $0 == yes
        !insertmacro EditPath path_entry_remove
    ${EndIf}
    !insertmacro ForEachExtension Dissociate
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    !insertmacro AnnounceAssociations

    Delete "$SMPROGRAMS\Nonius\Nonius Studio.lnk"
    Delete "$SMPROGRAMS\Nonius\Nonius Manual.lnk"
    RMDir "$SMPROGRAMS\Nonius"
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall.exe"
    SetOutPath $TEMP
    RMDir $INSTDIR
    DeleteRegKey HKCU "${KEY}"
SectionEnd
